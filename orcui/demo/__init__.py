"""The demo project, and the stand-in agents that play it."""
