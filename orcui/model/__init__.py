"""Plain typed data. Nothing here does I/O or imports another part of orcui."""
