"""What each pane shows: pure functions from the data and a width to rows."""
