"""For each family of games, what its boards show."""
