"""Prolog agents for tests."""

from pathlib import Path

from pywumpus.outside.naming import prolog_lack
from tests.editing import edited

PLAIN_AGENT = Path(__file__).with_name("plain_agent.pl")


def need_prolog(require):
    lack = prolog_lack()
    require(lack is None, lack and lack[0])


def plain_agent(*changes):
    """Return the text of a sound agent, with each (old, new) replaced."""
    return edited(PLAIN_AGENT, *changes)
