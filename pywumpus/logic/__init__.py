"""All that speaks to clingo."""
