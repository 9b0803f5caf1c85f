"""All that a game in another package needs. These names are public; see docs/new-game.md."""

from pywumpus.core.agent import Agent, Beliefs, Percept, Rules, Steps
from pywumpus.core.environment import Environment
from pywumpus.core.facts import Atom
from pywumpus.core.game import Game
from pywumpus.core.io.document import Document
from pywumpus.core.io.schema import Section, validate
from pywumpus.core.picture import Picture
from pywumpus.core.reasoner import PlainReasoner, Reasoner
from pywumpus.core.scene import Board, Note, Scene, Tile
from pywumpus.core.world import DIED, World

__all__ = [
    "DIED",
    "Agent",
    "Atom",
    "Beliefs",
    "Board",
    "Document",
    "Environment",
    "Game",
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
