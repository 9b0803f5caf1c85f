"""Experiments: every agent plays the same worlds, and an interrupted run can be resumed."""
