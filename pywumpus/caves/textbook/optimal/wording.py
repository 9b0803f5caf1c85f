"""Choices and their values, in words."""

from pywumpus.caves.grid import COMPASS
from pywumpus.caves.textbook.optimal.model import HIDDEN, Knowledge
from pywumpus.caves.textbook.optimal.rooms import START
from pywumpus.caves.textbook.optimal.search import Option, Search
from pywumpus.caves.vocabulary import CLIMB, FORWARD, LEFT, PICKUP, RIGHT, SHOOT
from pywumpus.core.regret import points
from pywumpus.core.wording import name

STOP = "stop"  # In place of an action.

_PLAIN = {LEFT: "turning left", RIGHT: "turning right", STOP: "ending without climbing out"}


class Narrator:
    """Speaks of one moment in a game."""

    def __init__(self, search: Search, known: Knowledge, pose: int) -> None:
        self._search, self._known, self._pose = search, known, pose
        self._rooms, self._weight = search.model.rooms, search.model.weight(known)

    def reason(self, best: Option) -> str:
        if not self._search.model.pits(self._known.visited, self._known.breezy):
            return "The percepts contradict the rule 'pitted_rooms'. Going home."
        if not self._weight:
            return "The cave has no gold. Going home."
        doing = self._doing(best)
        return f"{doing[0].upper()}{doing[1:]} is best. {self._why([best], 'is')}"

    def mistake(self, action: str, cost: float) -> str:
        chosen, best = (self._pose, action), self._search.best(self._known, self._pose)
        did, better = self._doing(chosen), self._doing(best)
        if did == better:
            better += f" from {self._name(best[0])}"
        why = self._why([chosen, best], "was")
        return f"{did} gave away {points(cost)}; {better} was best. {why}"

    def _doing(self, option: Option) -> str:
        (pose, action), known = option, self._known
        ahead = self._rooms.ahead[pose]
        if action == FORWARD and ahead == pose:
            return "walking into the wall"
        if action == FORWARD:
            return f"{'entering' if self._is_new(ahead) else 'going back to'} {self._name(ahead)}"
        if action == SHOOT and known.is_armed:
            return f"shooting {COMPASS[pose % 4]} from {self._name(pose)}"
        if action == PICKUP and known.gold == pose // 4:
            return "picking up the gold"
        if action == CLIMB and pose // 4 == START:
            return "climbing out" if self._pose // 4 == START else "going home to climb out"
        return _PLAIN.get(action, f"{action}, which does nothing here,")

    def _why(self, options: list[Option], verb: str) -> str:
        """Return the odds of each option, and what the best play is worth."""
        model, known, facts = self._search.model, self._known, []
        for pose, action in options:
            if action == FORWARD and self._is_new(ahead := self._rooms.ahead[pose]):
                risk = 1 - model.survival(known, ahead // 4) / self._weight
                danger = f"deadly with a chance of {_percent(risk)}" if risk else "safe"
                facts.append(f"{self._name(ahead)} {verb} {danger}")
            elif action == SHOOT and known.is_armed:
                hit = (known.wumpus & self._rooms.line[pose]).bit_count() / known.wumpus.bit_count()
                facts.append(f"the chance of a hit {verb} {_percent(hit)}")
        if known.gold == HIDDEN and options[-1][1] != CLIMB:
            facts.append(f"the gold {verb} in 1 of {model.gold_places(known)} new rooms")
        value = self._search.value(known, self._pose) / self._weight
        facts.append(f"the best play {verb} worth {points(value)} from there on")
        sentence = "; ".join(dict.fromkeys(facts))
        return f"{sentence[0].upper()}{sentence[1:]}."

    def _is_new(self, pose: int) -> bool:
        return not self._known.visited >> pose // 4 & 1

    def _name(self, pose: int) -> str:
        return name(self._rooms.cells[pose // 4])


def _percent(chance: float) -> str:
    """Never round a slight chance to none, or a great one to all."""
    return f"{min(max(chance, 0.01), 0.99) if 0 < chance < 1 else chance:.0%}"
