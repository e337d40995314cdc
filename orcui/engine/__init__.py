"""The tick: observe, decide, record, act."""
