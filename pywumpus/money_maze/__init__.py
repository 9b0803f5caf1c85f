"""The money maze."""
