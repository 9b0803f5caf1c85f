"""All that a game in another package needs. These names are public; see docs/new-game.md."""

from pywumpus.core.agent import Agent, Beliefs, Percept, Rules, Steps
from pywumpus.core.documents import Document, Section, validate
from pywumpus.core.errors import InputError
from pywumpus.core.scene import Board, Note, Picture, Scene, Tile
from pywumpus.core.world import DIED, Environment, World
from pywumpus.engine.game import Game
from pywumpus.logic.reasoner import PlainReasoner, Reasoner
from pywumpus.logic.solver import Atom

__all__ = [
    "DIED",
    "Agent",
    "Atom",
    "Beliefs",
    "Board",
    "Document",
    "Environment",
    "Game",
    "InputError",
    "Note",
    "Percept",
    "Picture",
    "PlainReasoner",
    "Reasoner",
    "Rules",
    "Scene",
    "Section",
    "Steps",
    "Tile",
    "World",
    "validate",
]
