import csv

import pytest

# Plays like the cautious agent, but for what `misbehave` does when the start is beside a portal.
AGENT = """
import os, signal, time
from pywumpus import Agent, LabAgent

class Moody(Agent):
    def start(self, game, percept, rules, seed):
        self.lab = LabAgent()
        self.lab.reposition(percept)
        if percept["tingle"]:
            {misbehave}

    def decide(self):
        return next(iter(self.lab.explore()), None)

    def observe(self, action, percept):
        self.lab.move(action, percept)
"""


@pytest.fixture
def moody_agent(write):
    return lambda misbehave: write(AGENT.format(misbehave=misbehave), "moody.py")


@pytest.fixture
def rows():
    def read(folder):
        with (folder / "results.csv").open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return read
