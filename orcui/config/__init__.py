"""orcui.toml, the roster, and what `init` can tell of a project."""
