"""What plays any game: its interface, its scenarios and the referee."""
