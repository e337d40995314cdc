"""A terminal control room that keeps teams of AI coding agents in tmux working."""

__version__ = "0.2.0"
