"""Watching a project on another machine."""
