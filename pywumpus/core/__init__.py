"""What every game stands on: the interfaces, the referee, clingo and the reading of files."""
