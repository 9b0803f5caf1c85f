"""A cave that a user states in one ASP file."""
