"""The control room. It is handed readers, and maybe a commander and an engine to run."""
