"""Many games from one file: the same worlds for every agent, and nothing lost on the way."""
