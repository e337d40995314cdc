"""A reader and a commander: all that a UI or a command needs."""
