"""Asking a separate, read-only model."""
