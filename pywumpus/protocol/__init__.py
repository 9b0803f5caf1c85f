"""The agent protocol: JSON Lines, one reply to each request."""
