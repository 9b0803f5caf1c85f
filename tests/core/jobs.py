"""Work that a process of its own can import."""

import os

from pywumpus.logic.solver import Program, Source

# Grounding this takes days, and neither yields a rule nor fills the memory.
ENDLESS = Source("endless.lp", "n(1..9999). :- n(X), n(Y), n(Z), X*Y < -Z.", is_verified=True)


def ground(source, tell):
    tell(os.getpid())
    tell(Program([source], []).solve().atoms)


def die(tell):
    os._exit(9)
