"""Showing games: on the screen, as replays and pages, and to a person who plays by hand."""
