"""What commands and rules share: the tick's context, and how a task and an agent move."""
