"""Pure decisions. They take a World, and have no I/O and no clock."""
