"""Replays, pages, and playing by hand."""
