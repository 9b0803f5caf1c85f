"""Grading an agent against the true world and the reasoner."""
