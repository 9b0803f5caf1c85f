"""The money maze. The course's calls, below, are public; the modules in here may change."""

from pywumpus.money_maze.course import beam, draw_maze, exit, maze, move, my_state, read_maze, sense

__all__ = ["beam", "draw_maze", "exit", "maze", "move", "my_state", "read_maze", "sense"]
