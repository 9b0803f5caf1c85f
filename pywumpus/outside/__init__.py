"""Anyone's agent, in a process of its own."""
