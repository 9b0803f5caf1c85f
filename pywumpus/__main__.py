"""Lets `python -m pywumpus` stand in for the `pywumpus` command."""

from pywumpus.cli import main

main()
