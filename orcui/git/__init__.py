"""Checkouts, snapshots and branches."""
