"""Running a check, reading what it says, and auditing the work that it checks."""
