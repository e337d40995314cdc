"""The review: the finished tasks, each with its receipt and its diff, to keep, reject and merge."""
