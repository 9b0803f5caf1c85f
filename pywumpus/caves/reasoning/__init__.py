"""From percepts to knowledge. Python keeps the books here; clingo makes every deduction."""
