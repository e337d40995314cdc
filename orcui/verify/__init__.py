"""Judging a commit by running it: Inspect, Check and Prove."""
