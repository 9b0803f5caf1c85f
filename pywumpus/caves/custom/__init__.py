"""A cave whose things and senses a user states in one ASP file."""
