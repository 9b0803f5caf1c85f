"""The cave of Russell and Norvig's textbook."""
