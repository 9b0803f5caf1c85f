"""The cave games: one simulator, one reasoner and one route planner."""
