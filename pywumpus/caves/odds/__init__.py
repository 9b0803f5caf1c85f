"""Exact probabilities of hazards, by weighted counting of the worlds that clingo allows."""
