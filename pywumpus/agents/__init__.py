"""Anyone's agent, by name: a built-in one, Python, any command, or Prolog."""
