"""Looking at the agents: all of them, each one, and one pane."""
