"""Talking to a phone through an ntfy server, by outbound connections only."""
