"""Wumpus World II, the cave with portals."""
