"""Grading an agent in a cave: against the true world, and against the reasoner."""
