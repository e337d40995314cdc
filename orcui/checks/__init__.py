"""Running a check, and reading what it says."""
