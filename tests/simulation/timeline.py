"""The fake clock, and what is due on it."""

import heapq
import itertools

EPOCH = 1_800_000_000


class Timeline:
    """`now` counts the seconds for which the machine has been awake. In a sleep only the wall clock moves."""

    def __init__(self):
        self.now = self.slept = 0.0
        self._due, self._order = [], itertools.count()

    def wall(self):
        return EPOCH + self.now + self.slept

    def after(self, seconds, action, *args):
        heapq.heappush(self._due, (self.now + seconds, next(self._order), action, args))

    @property
    def next_at(self):
        return self._due[0][0] if self._due else float("inf")

    def step(self):
        _, _, action, args = heapq.heappop(self._due)
        action(*args)
