"""Playing by hand: in a terminal, through a pipe, or in a window."""
