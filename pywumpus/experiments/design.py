"""An experiment: which agents meet which worlds, in one fixed order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pywumpus.core.limits import Limits
from pywumpus.engine.game import AnyGame
from pywumpus.engine.scenario import Scenario
from pywumpus.outside.submissions import Finder


class Setting(NamedTuple):
    """One scenario of an experiment, to be played with every seed."""

    name: str  # Unique, and fit to be a file's name.
    scenario: Scenario
    swept: Mapping[str, Any]  # The values that set it apart from the others in a sweep.


class Player(NamedTuple):
    """One agent of an experiment."""

    name: str  # As the experiment writes it.
    spec: str  # The same, with any file's path made absolute.
    source: bytes | None  # That file, which travels to workers that share no disk.


def with_file(spec: str, file: Path) -> str:
    """Return the spec of a file's agent, with the file somewhere else and the same class."""
    return str(file) + spec.rpartition(file.name)[2]


class Trial(NamedTuple):
    """One game, and so one row of the results."""

    row: int  # From 1.
    setting: Setting
    seed: int | None
    player: Player


@dataclass(frozen=True)
class Experiment:
    """Every game to be played, in order."""

    name: str
    description: str
    game: AnyGame
    settings: Sequence[Setting]
    seeds: Sequence[int | None]  # None is the scenario's own.
    players: Sequence[Player]
    limits: Limits  # For outside agents.
    search_seconds: float  # For a built-in solver, and for a yardstick.
    yardsticks: Sequence[str]
    crash_score: float | None = None  # What the summary counts for a game that an agent broke off.
    finder: Finder | None = None  # In a tournament, it holds the files that were unpacked.
    not_entered: Mapping[str, str] = field(default_factory=dict)  # Submissions, each with why.

    @property
    def is_tournament(self) -> bool:
        return self.finder is not None

    def __len__(self) -> int:
        return len(self.settings) * len(self.seeds) * len(self.players)

    def check_added_rules(self) -> None:
        """Raise `OutOfSight` if a rule needs a size that the agent is not told."""
        for setting in self.settings:
            if setting.scenario.added_rules:
                self.game.encodings(setting.scenario.world(self.seeds[0]).rules)

    def trial(self, index: int) -> Trial:
        """Agents vary fastest, so that the games of one world are neighbours."""
        world, player = divmod(index, len(self.players))
        setting, seed = divmod(world, len(self.seeds))
        return Trial(index + 1, self.settings[setting], self.seeds[seed], self.players[player])
