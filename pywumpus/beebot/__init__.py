"""BeeBot: a bee pushes, pulls and turns widgets on hexagons until they cover the targets."""
