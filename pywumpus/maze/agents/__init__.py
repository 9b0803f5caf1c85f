"""The built-in players of the money maze."""
