"""From a history in the maze to what is known and what is possible."""
