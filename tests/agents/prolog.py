"""Prolog agents for tests."""

from pathlib import Path

from pywumpus.outside.naming import missing_for_prolog
from tests.editing import edited

PLAIN_AGENT = Path(__file__).with_name("plain_agent.pl")


def need_prolog(require):
    lack = missing_for_prolog()
    require(lack is None, lack and lack[0])


def plain_agent(*changes):
    """Return the text of a sound agent, with each (old, new) replaced."""
    return edited(PLAIN_AGENT, *changes)
