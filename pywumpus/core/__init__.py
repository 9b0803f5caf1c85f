"""What every game stands on: the interfaces, errors, limits, processes and reading files."""
