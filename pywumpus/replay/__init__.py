"""Watching a recorded game: step by step, as a web page, or as one picture."""
