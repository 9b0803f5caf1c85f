"""The summary of an experiment, from one pass over its results."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import Any

from pywumpus.experiments.design import Experiment
from pywumpus.experiments.estimates import Estimate

Summary = dict[str, Any]  # What summary.json holds.
Row = dict[str, str]

ALL = "all"
MOST_GROUPS = 24  # With more scenarios than this, only the whole is summarised.
_TRUTH = {"true": 1.0, "false": 0.0}


class _Group:
    """The games of some scenarios. Agents go by their place in the experiment."""

    def __init__(self, agents: Sequence[str], score: str) -> None:
        self._agents = agents
        self._score = score
        self._outcomes: list[Counter[str]] = [Counter() for _ in agents]
        self._means: list[dict[str, Estimate]] = [defaultdict(Estimate) for _ in agents]
        self._differences = {pair: Estimate() for pair in combinations(range(len(agents)), 2)}

    def add(self, outcomes: Sequence[str], measures: Sequence[dict[str, float]]) -> None:
        """Take in the games of one world, one for each agent."""
        for agent, outcome in enumerate(outcomes):
            self._outcomes[agent][outcome] += 1
            for column, value in measures[agent].items():
                self._means[agent][column].add(value)
        for (earlier, later), difference in self._differences.items():
            if self._score in measures[earlier] and self._score in measures[later]:
                difference.add(measures[later][self._score] - measures[earlier][self._score])

    def report(self) -> dict[str, Any]:
        agents = [
            {
                "agent": name,
                "games": outcomes.total(),
                "outcomes": dict(sorted(outcomes.items())),
                "measures": {column: estimate.report() for column, estimate in means.items()},
            }
            for name, outcomes, means in zip(self._agents, self._outcomes, self._means, strict=True)
        ]
        differences = [
            {"agent": self._agents[later], "minus": self._agents[earlier], **estimate.report()}
            for (earlier, later), estimate in self._differences.items()
        ]
        return {"agents": agents, "differences": differences}


def summarise(experiment: Experiment, results: Path) -> Summary:
    agents, score = [player.name for player in experiment.players], experiment.game.score_name
    settings = experiment.settings if 1 < len(experiment.settings) <= MOST_GROUPS else []
    whole, parts = _Group(agents, score), [_Group(agents, score) for _ in settings]
    for world, rows in enumerate(_worlds(results, len(agents))):
        outcomes, measures = [row["outcome"] for row in rows], list(map(_measures, rows))
        whole.add(outcomes, measures)
        if parts:
            parts[world // len(experiment.seeds)].add(outcomes, measures)
    groups = [
        {"scenario": setting.name, "swept": dict(setting.swept), **part.report()}
        for setting, part in zip(settings, parts, strict=True)
    ]
    return {
        "name": experiment.name,
        "game": experiment.game.name,
        "games": len(experiment),
        "score": score,
        ALL: whole.report(),
        "scenarios": groups,
    }


def _worlds(results: Path, agents: int) -> Iterator[tuple[Row, ...]]:
    with results.open(encoding="utf-8", errors="replace", newline="") as file:
        yield from zip(*[csv.DictReader(file, restval="")] * agents, strict=False)


def _measures(row: Row) -> dict[str, float]:
    """Return the numbers between the outcome and the error; a truth value counts as 1 or 0."""
    columns = list(row)
    numbers = {}
    for column in columns[columns.index("outcome") + 1 : columns.index("error")]:
        text = row[column].strip().lower()  # A spreadsheet saves "true" as "TRUE".
        with suppress(ValueError):
            numbers[column] = _TRUTH[text] if text in _TRUTH else float(text)
    return numbers
