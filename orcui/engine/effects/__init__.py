"""A module for each effect."""
