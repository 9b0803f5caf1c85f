"""Prolog files that call pywumpus: our agent as an `Agent.pl`, and two courses' controllers."""
