"""Play for the best expected score. Risks are exact; what an option may win is from rollouts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import cached_property, partial
from math import inf
from random import Random
from typing import NamedTuple

from pywumpus.caves.counting import Number
from pywumpus.caves.grid import Cell, Pose, neighbours
from pywumpus.caves.knowledge import TRAP, WUMPUS, KnowledgeBase
from pywumpus.caves.odds import Extent, Posterior, Prior, extents, posterior
from pywumpus.caves.pits.agents import CautiousPitAgent
from pywumpus.caves.planner import (
    Plan,
    RouteSearch,
    State,
    go_and_shoot,
    route,
    shots_at,
    sure_kill,
    targets,
)
from pywumpus.core.agent import Percept, Rules
from pywumpus.core.caches import cached
from pywumpus.core.wording import name, names

# Rough values of an option, from playing on in many sampled worlds. They prove nothing.
#
# Each world is a board of bits, one bit a cell. A set of cells in every world is then one long
# integer, so that a step of exploring them all is a few shifts and masks.

_BITS = 2**18  # For all the boards together, unless that leaves too few.
_FEWEST_WORLDS, _MOST_WORLDS = 16, 2048
_SWEEPS = 16  # A breeze hands its pit from one cell to another in only a sixth of them.


class Boards:
    """Worlds of the given boxes. A spare column and a spare row keep their boards apart."""

    def __init__(self, boxes: Counter[tuple[range, range]]) -> None:
        self._west = min(columns.start for columns, _ in boxes)
        self._south = min(rows.start for _, rows in boxes)
        self._stride = max(columns.stop for columns, _ in boxes) - self._west + 1
        self._height = max(rows.stop for _, rows in boxes) - self._south
        self._bytes = self._stride * (self._height + 1) // 8 + 1
        self.count = boxes.total()
        self.bits = 8 * self._bytes * self.count
        self.inside = self.join((self._box(*box), count) for box, count in boxes.items())
        self._tops = self.join([(1 << 8 * self._bytes - 1, self.count)])
        self._bottoms = self._tops >> 8 * self._bytes - 1

    def board(self, cells: Iterable[Cell]) -> int:
        places = ((x - self._west, y - self._south) for x, y in cells)
        return sum(
            1 << y * self._stride + x
            for x, y in places
            if 0 <= x < self._stride - 1 and 0 <= y < self._height
        )

    def join(self, runs: Iterable[tuple[int, int]]) -> int:
        """Lay boards end to end, each as many times as its count."""
        data = b"".join(board.to_bytes(self._bytes, "little") * count for board, count in runs)
        return int.from_bytes(data, "little")

    def everywhere(self, cells: Iterable[Cell]) -> int:
        return self.join([(self.board(cells), self.count)]) & self.inside

    def beside(self, cells: int) -> int:
        stride = self._stride
        return (cells << 1 | cells >> 1 | cells << stride | cells >> stride) & self.inside

    def where_any(self, cells: int) -> int:
        """Return every room of the worlds that have one of `cells`, found by the carry it makes."""
        tops = (cells + self._tops - self._bottoms) & self._tops
        return (tops - (tops >> 8 * self._bytes - 1)) & self.inside

    def first(self, cells: int) -> int:
        """Return one of `cells` in each world that has any, found by the borrow that it stops."""
        return cells & ~((cells | self._tops) - self._bottoms)

    def _box(self, columns: range, rows: range) -> int:
        row = (1 << len(columns)) - 1 << columns.start - self._west
        return sum(row << (y - self._south) * self._stride for y in rows)


class Prospect(NamedTuple):
    """What comes of an option and of all the safe exploring after it. Death counts as nothing."""

    find: float  # The chance of coming on a thing that may be in any unvisited room.
    rooms: float  # How many new rooms are entered, on average.
    near_wumpus: float  # The chance of entering a new room beside a place of the wumpus.
    risk: float = 0  # Of death in a later gamble, before the thing is found.


class Rollouts:
    """Worlds that are sampled from the posterior, ready to be played on."""

    def __init__(self, base: KnowledgeBase, odds: Posterior, pit_prior: float) -> None:
        chance = Random(0)  # So that the same history always leads to the same choice.
        knowledge, visited = base.knowledge, base.trail.visited
        self._boards = boards = Boards(_sample_boxes(odds, len(visited), chance))
        self._visited = boards.everywhere(visited)
        self._unvisited = boards.inside ^ self._visited
        in_view = knowledge.safe | knowledge.suspects.keys()
        self._pit_free = boards.everywhere(in_view - knowledge.possible(TRAP))
        self._pits = self._sample_pits(base, boards.everywhere(in_view), pit_prior, chance)
        self._known_pits = boards.everywhere(knowledge.certain(TRAP))
        self._calm = boards.inside & ~boards.beside(self._pits)

        # A wumpus that nobody has smelt is left out: it seldom bars much.
        places = sorted(knowledge.possible(WUMPUS))
        self._places = boards.everywhere(places)
        self._wumpus = 0
        if places:
            weights = [float(odds.cells[p].wumpus) if p in odds.cells else 1 for p in places]
            drawn = chance.choices([boards.board([p]) for p in places], weights, k=boards.count)
            self._wumpus = boards.join((board, 1) for board in drawn) & boards.inside
        self._fresh = boards.inside & ~boards.beside(self._wumpus)

    def play(
        self, gamble: Cell | None = None, target: Iterable[Cell] = (), armed: bool = False
    ) -> list[Prospect]:
        """Shoot at `target`, step into `gamble`, then explore; if `armed`, past the wumpus too.

        After a gamble there are two prospects: of stopping there, and of gambling once more.
        """
        boards = self._boards
        line = boards.everywhere(target)
        killed = boards.where_any(line & self._wumpus)
        barred = 0 if armed else self._places & ~(line | killed)
        deadly = self._pits | self._wumpus & ~killed
        entered = boards.everywhere([gamble] if gamble else [])
        alive = boards.inside ^ boards.where_any(entered & deadly)
        reached = self._explore(self._visited | entered & alive, barred, alive)
        prospects = [self._prospect(reached)]
        if gamble and (entered := boards.first(self._unwarned(reached) & ~barred)):
            dead = boards.where_any(entered & deadly)
            further = self._explore(reached | entered & ~dead, barred, alive & ~dead)
            prospects.append(self._prospect(further, lost=dead & ~reached))
        return prospects

    def _explore(self, reached: int, barred: int, alive: int) -> int:
        beside = self._boards.beside
        while True:
            safe = alive & (self._pit_free | beside(reached & self._calm))
            if barred:
                safe &= ~barred | beside(reached & self._fresh)
            grown = reached | beside(reached) & safe
            if grown == reached:
                return reached
            reached = grown

    def _unwarned(self, reached: int) -> int:
        """Return the rooms newly in view beside only such breezes as a known pit accounts for."""
        beside = self._boards.beside
        warnings = reached & ~self._calm & ~beside(self._known_pits)
        return beside(reached) & ~(reached | beside(self._visited | warnings))

    def _prospect(self, reached: int, lost: int = 0) -> Prospect:
        boards, new = self._boards, reached & self._unvisited
        near = boards.where_any(new & boards.beside(self._places)) & self._unvisited
        unvisited = self._unvisited.bit_count() or 1
        find, near_wumpus, risk = (cells.bit_count() / unvisited for cells in (new, near, lost))
        return Prospect(find, new.bit_count() / boards.count, near_wumpus, risk)

    def _sample_pits(self, base: KnowledgeBase, in_view: int, prior: float, chance: Random) -> int:
        """Gibbs sampling: each doubtful pit is drawn again, unless some breeze needs it."""
        boards, knowledge = self._boards, base.knowledge
        noise = _noise(prior, max(_BITS, boards.bits).bit_length() + 1)

        def draw() -> int:
            return noise >> chance.randrange(_BITS) & boards.inside

        pits = draw() & ~in_view | boards.everywhere(knowledge.possible(TRAP))
        breezes = boards.everywhere(knowledge.trap_sign & base.trail.visited)
        doubtful = knowledge.possible(TRAP) - knowledge.certain(TRAP)
        # No two cells of one colour have a neighbour in common, so they can be drawn together.
        colours = [[(x, y) for x, y in doubtful if (x + 2 * y) % 5 == n] for n in range(5)]
        for cells in [boards.everywhere(colour) for colour in colours if colour] * _SWEEPS:
            pits &= ~cells
            pits |= cells & (draw() | boards.beside(breezes & ~boards.beside(pits)))
        return pits


def _sample_boxes(odds: Posterior, visited: int, chance: Random) -> Counter[tuple[range, range]]:
    """Draw caves so that every unvisited room of every one is as likely to hold the gold."""
    weights = [float(shape.weight) / max(1, shape.rooms - visited) for shape in odds.shapes]
    usual = sum(float(shape.weight) * shape.rooms for shape in odds.shapes)
    count = min(_MOST_WORLDS, max(_FEWEST_WORLDS, int(_BITS / 4 / usual)))
    boxes: Counter[tuple[range, range]] = Counter()
    for index, times in Counter(chance.choices(range(len(weights)), weights, k=count)).items():
        across, up, _ = odds.shapes[index]
        west, south = chance.choice(across.firsts), chance.choice(up.firsts)
        boxes[range(west, west + across.length), range(south, south + up.length)] += times
    return boxes


@cached(4)
def _noise(chance: float, log_bits: int) -> int:
    """Return bits that are each set with `chance`, built up from its binary digits."""
    source, bits = Random(0), 0
    for digit in reversed(f"{min(round(chance * 1024), 1023):010b}"):
        coins = source.getrandbits(2**log_bits)
        bits = bits | coins if digit == "1" else bits & coins
    return bits


# Play for the best expected score. Risks are exact; what an option may win is from rollouts.

_ACTIONS_A_ROOM = 2.0  # What exploring costs.
_KILL_WITH_GUN = 0.75  # How often finding the gun leads to a kill.
_KILL_DETOUR = 5  # The most actions for which a sure kill comes before the search.
_SAMPLING_ERROR = 0.01  # Of a rollout's chance of finding the prize.
_MOST_GAMBLES = 8  # Only the safest are played out.
_VAST = 20_000  # In rooms. No search of such a cave pays, and none is played out.


class SizeEstimate:
    """A quick guess from the prior and the bumps alone. It proves nothing."""

    def __init__(self, base: KnowledgeBase, prior: Prior) -> None:
        self._base, self._prior = base, prior
        self._estimated_at: object = None

    def chance_of_room(self, cell: Cell) -> float:
        """Return how likely a cell near the trail is to be inside the cave."""
        self._update()
        return self._columns(cell[0]) * self._rows(cell[1])

    def chance_of_prize(self, cell: Cell) -> float:
        """Return how likely a cell in view is to hold a thing that has not been found yet."""
        return self.chance_of_room(cell) / max(1, self._rooms - len(self._base.trail.visited))

    def _update(self) -> None:
        box, known = self._base.trail.box, self._base.knowledge
        state = box.width, box.height, len(known.outer_columns), len(known.outer_rows)
        if state != self._estimated_at:
            self._estimated_at = state
            across, up = extents(self._base, self._prior)
            width, west, east = _means(across)
            height, south, north = _means(up)
            self._rooms = width * height
            self._columns = partial(_within, box.west, box.east, west, east)
            self._rows = partial(_within, box.south, box.north, south, north)


def _within(low: int, high: int, before: float, after: float, place: int) -> float:
    return before ** max(0, low - place) * after ** max(0, place - high)


def _means(axis: list[Extent]) -> tuple[float, float, float]:
    """Return the mean length, and the chances that the cave goes on past each end of the trail."""
    total = length = before = after = 0.0
    for extent in axis:
        weight = float(extent.weight)
        total += weight
        length += weight * extent.length
        before += weight * extent.open_ends[0]
        after += weight * extent.open_ends[1]
    return length / total, before / total, after / total


class _Option(NamedTuple):
    """A plan, and what it is expected to bring."""

    value: float  # In points, against ending the game now.
    plan: Plan


class RationalAgent(CautiousPitAgent):
    """Weighs each option by its odds. Where those are withheld, it takes no risk."""

    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        super().start(game, percept, rules, seed)
        self.prior = Prior.stated(self.reasoner.cave, rules)
        self._size = SizeEstimate(self.reasoner.base, self.prior)

    @property
    def prize(self) -> float:
        """The worth of all that is still to be found."""
        reasoner = self.reasoner
        lacks_gun = self.wants_kill and not reasoner.history.has_arrow
        lacks_scent = self.wants_kill and not reasoner.knowledge.possible(WUMPUS)
        kill = self.stakes.kill * _KILL_WITH_GUN if lacks_gun or lacks_scent else 0
        return self.stakes.gold * self.wants_gold + kill

    @property
    def quarry(self) -> Set[Cell]:
        """The places of a wumpus that is worth killing, while there are several."""
        places = self.reasoner.knowledge.possible(WUMPUS) if self.wants_kill else set()
        return places if len(places) > 1 else set()

    def search(self) -> Plan:
        reasoner = self.reasoner
        if not reasoner.encodings.is_verified:
            plan = super().search()
            excuse = " Under these rules it has no probabilities, and takes no risk."
            return plan._replace(reason=plan.reason + excuse * (not reasoner.knowledge.unexplored))
        kill = sure_kill(reasoner) if self.wants_kill else None
        if kill and len(kill.actions) <= _KILL_DETOUR:
            return kill
        walk = self._next_walk() if reasoner.knowledge.unexplored else None
        if walk and self._pays_by_itself(walk):
            return walk
        choice = _Choice(self)
        if walk and choice.exploring_value(walk) > 0:
            return walk
        # A shot comes before a gamble, since what it shows may change the odds or spare the risk.
        for options in (choice.shots(), choice.gambles()):
            if paying := [option for option in options if option.value > 0]:
                return self._quickest_of_the_best(paying)
        return self.finish("More exploring is not worth its steps." if walk else choice.why_not())

    def _quickest_of_the_best(self, options: list[_Option]) -> Plan:
        """A lead within the sampling error may be none, whereas a saved action is certain."""
        enough = max(option.value for option in options) - _SAMPLING_ERROR * self.prize
        best = (option for option in options if option.value >= enough)
        return min(best, key=lambda option: (len(option.plan.actions), -option.value)).plan

    def _next_walk(self) -> Plan:
        """Return the way to a safe room close by, or if only a kill is left, to a better aim."""
        reasoner = self.reasoner
        goals = reasoner.knowledge.unexplored
        if not self.prize:
            goals = goals & {cell for place in self.quarry for cell in neighbours(place)} or goals
        search = RouteSearch(reasoner.pose, reasoner.trail.visited, goals)
        costs: dict[State, float] = {}
        for steps, layer in enumerate(search):
            if steps >= min(costs.values(), default=inf):
                break
            costs |= {s: steps + self._unseen_beside(s[0]) for s in layer if s[0] in goals}
        end = min(costs, key=costs.__getitem__)
        reason = f"Exploring {name(end[0])}, which is provably safe."
        return Plan(search.actions_to(end), reason, end[0])

    def _unseen_beside(self, cell: Cell) -> float:
        """A room that borders on few unseen ones comes first, or it will take a walk back."""
        known = self.reasoner.knowledge
        unseen = (c for c in neighbours(cell) if c not in known.safe and c not in known.suspects)
        return sum(map(self._size.chance_of_room, unseen))

    def _pays_by_itself(self, walk: Plan) -> bool:
        chance = self._size.chance_of_prize(walk.subject) if walk.subject else 0
        return self.prize * chance >= len(walk.actions)


class _Choice:
    """The options at one moment, and their values."""

    def __init__(self, agent: RationalAgent) -> None:
        self._agent, self._reasoner, self._stakes = agent, agent.reasoner, agent.stakes
        self._odds = posterior(agent.reasoner.base, agent.prior, float)

    @cached_property
    def _rollouts(self) -> Rollouts:
        agent = self._agent
        return Rollouts(agent.reasoner.base, self._odds, float(agent.prior.trap))

    def exploring_value(self, walk: Plan) -> float:
        agent, steps = self._agent, len(walk.actions)
        if agent.prize:
            prospect = self._play(armed=self._reasoner.history.has_arrow)
            return self._worth(prospect) - steps + _ACTIONS_A_ROOM  # Its first room is in `steps`.
        if not agent.quarry:
            return 0
        # Only a better aim is left to be had, and the walk there must be made back as well.
        doubt = 1 - max(self._chance_of_hit([place]) for place in agent.quarry)
        return self._stakes.kill * doubt * self._play().near_wumpus - 2 * steps

    def shots(self) -> Iterator[_Option]:
        reasoner = self._reasoner
        places = targets(reasoner)
        for target, poses in shots_at(reasoner, places).items():
            yield self._shot(target, poses, places)

    def gambles(self) -> Iterator[_Option]:
        reasoner = self._reasoner
        for cell in self._safest({cell: odds.risk for cell, odds in self._odds.cells.items()}):
            risk = float(self._odds.cells[cell].risk)
            _, actions = route(reasoner.pose, reasoner.trail.visited, {cell})
            prospect = self._play(cell, armed=reasoner.history.has_arrow)
            value = self._gamble_value(prospect, risk) - len(actions)
            reason = (
                f"Gambling on {name(cell)}: a {risk:.0%} risk of death, against about "
                f"{prospect.find:.0%} of reaching what is left to find."
            )
            yield _Option(value, Plan(actions, reason))

    def why_not(self) -> str:
        if not self._odds.cells:
            return "No room is left that it can enter at a known risk."
        risk, cell = min((odds.risk, cell) for cell, odds in self._odds.cells.items())
        return f"No risk is worth taking: the least is {float(risk):.0%}, at {name(cell)}."

    def _shot(self, target: frozenset[Cell], poses: list[Pose], places: Set[Cell]) -> _Option:
        _, actions = go_and_shoot(self._reasoner, poses)
        hit = self._chance_of_hit(sorted(target))
        ground = max(0, self._worth(self._play(target=target))) if self._agent.prize else 0
        # Hit or miss, the line is then free of the wumpus, and only its pits are left to risk.
        odds = self._odds.cells
        for cell in self._safest({cell: odds[cell].trap for cell in target if cell in odds}):
            prospect = self._play(cell, target)
            ground = max(ground, self._gamble_value(prospect, float(odds[cell].trap)))
        value = ground + self._stakes.kill * hit - self._stakes.shot - len(actions) + 1
        if len(places) == 1:
            reason = f"The wumpus must be at {names(places)}: the shot cannot miss."
            return _Option(value, Plan(actions, reason, min(places)))
        reason = f"The wumpus is at {names(places, 'or')}: a shot at {names(target)} hits"
        lesson = "" if self._stakes.kill else ", and a miss clears that line too"
        return _Option(value, Plan(actions, f"{reason} with a chance of {hit:.0%}{lesson}."))

    def _safest(self, risks: dict[Cell, Number]) -> list[Cell]:
        """Return the cells that would be worth their risk if surviving were sure to win."""
        prize, death = self._agent.prize, self._stakes.death
        fair = [(r, cell) for cell, r in risks.items() if 0 < r * death < (1 - r) * prize]
        return [cell for _, cell in sorted(fair)[:_MOST_GAMBLES]]

    def _chance_of_hit(self, target: list[Cell]) -> float:
        cells = self._odds.cells
        return sum(float(cells[cell].wumpus) for cell in target if cell in cells)

    def _play(
        self, gamble: Cell | None = None, target: frozenset[Cell] = frozenset(), armed: bool = False
    ) -> Prospect:
        shapes = self._odds.shapes
        if not shapes or min(shape.rooms for shape in shapes) > _VAST:
            return Prospect(0, 0, 0)
        return max(self._rollouts.play(gamble, target, armed), key=self._worth)

    def _gamble_value(self, prospect: Prospect, risk: float) -> float:
        return self._worth(prospect) - risk * self._stakes.death

    def _worth(self, prospect: Prospect) -> float:
        """The search ends at the prize, so the likelier that is, the fewer rooms it takes."""
        cost = _ACTIONS_A_ROOM * prospect.rooms * (1 - prospect.find / 2)
        return self._agent.prize * prospect.find - cost - self._stakes.death * prospect.risk
