"""Finding least-cost plans."""
