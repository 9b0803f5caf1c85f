"""Where two cave files differ on one board: in layouts, in chances, in percepts or in beliefs.

A *world* is a layout with all that an agent could meet in it. Each search runs both ways, for a
world of the student's file that the instructor's lacks, and then for the reverse.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from pywumpus.caves.grid import DIRECTIONS, ORIGIN, Cell, Pose, distance, neighbours
from pywumpus.caves.planner import RouteSearch
from pywumpus.caves.vocabulary import GLITTER, SCREAM, SHOOT
from pywumpus.core.caches import remember
from pywumpus.core.errors import InputError
from pywumpus.core.wording import join, name
from pywumpus.custom.board import (
    AT,
    CHANCE,
    DANGER,
    DEADLY,
    HARM,
    PRIZE,
    SENSED,
    TARGET,
    THERE,
    Claim,
    GroundBoard,
)
from pywumpus.custom.counterexamples import (
    FALSE,
    TRUE,
    BooleanCircuit,
    Checker,
    Counterexample,
    CounterexampleSearch,
    Deadline,
    LoopBody,
)
from pywumpus.custom.world import CustomWorld
from pywumpus.logic.solver import GroundSolver, OutOfTime, Rule

# Where two files' worlds differ, beliefs are compared in so many such worlds of each file.
WALKS = 20
WALKS_WITH_A_SHOT = 2  # Fewer, since each shot is ground anew.

_WORDING_SECONDS = 10  # For describing a difference, which must not be lost for lack of time.

# What an agent can meet in a room, besides `SENSED` and `HARM`.
_BARRED = "barred"  # It kills even after an arrow has hit it.
_SHOT = "shot"  # An arrow kills this kind of thing there.
_TAKEN = "taken"  # This kind of thing is picked up there.

_CHECKS = {SENSED: SENSED, HARM: HARM, _SHOT: TARGET, _TAKEN: GLITTER, _BARRED: HARM}
# How to say that a claim holds, and that it does not.
_WORDS = {
    SENSED: ("gives {term} in {cell}", "gives no {term} in {cell}"),
    HARM: ("makes {cell} deadly", "makes {cell} safe"),
    _SHOT: ("lets an arrow kill the {term} in {cell}", "lets no arrow kill the {term} in {cell}"),
    _TAKEN: ("makes the {term} in {cell} a prize", "does not make the {term} in {cell} a prize"),
    _BARRED: ("leaves {cell} deadly after a shot", "makes {cell} safe after a shot"),
}


# What two cave files believe as an agent walks through one world.


class WalkStep(NamedTuple):
    """An action, where it left the agent, and the indicators that were then on."""

    action: str | None  # None for the first percept.
    pose: Pose
    on: list[str]


class Believer:
    """One file's beliefs after any history with at most one shot, and no pickup."""

    def __init__(self, board: GroundBoard) -> None:
        self._board = board
        remember(self, "_after")

    def beliefs(self, steps: Sequence[WalkStep], deadline: Deadline) -> set[str] | None:
        """Return the beliefs as sentences, or None if no layout fits the history."""
        board, solver = self._after(next((s.pose for s in steps if s.action == SHOOT), None))
        observed = dict.fromkeys(map(board.literal, _observations(board, steps)))
        decided = solver.decided(list(observed), deadline.left())
        if decided is None:
            return None
        values = dict(decided)
        beliefs = set()
        for cell in board.setting.cells():
            if all(values.get(atom) is False for atom in board.at(DANGER, cell).values()):
                beliefs.add(f"{name(cell)} is safe")
            for kind, atom in board.at(THERE, cell).items():
                if values.get(atom) is not False:
                    beliefs.add(f"{name(cell)} may hold a {kind}")
                if values.get(atom):
                    beliefs.add(f"{name(cell)} must hold a {kind}")
        return beliefs

    def _after(self, shot: Pose | None) -> tuple[GroundBoard, GroundSolver]:
        """Return the board after a shot from a pose, or after none, and a solver for it."""
        board = self._board
        if shot:
            try:
                board = GroundBoard(
                    board.setting, [("__shot", 1, shot.cell, DIRECTIONS[shot.facing])]
                )
            except InputError:  # It was ground without the shot, so it has only met a limit.
                raise OutOfTime("the board is too large to ground with a shot") from None
        asked = [atom for _, atom in board.claims(THERE, DANGER)]
        return board, GroundSolver(board.ground.rules, asked)


def _observations(board: GroundBoard, steps: Sequence[WalkStep]) -> Iterator[Claim]:
    """Yield all that an agent learns in some steps."""
    shots = "0"
    for action, (cell, _), on in steps:
        if action == SHOOT:
            shots = "1"
            yield Claim(SCREAM, ORIGIN, shots, SCREAM in on)
        yield Claim(HARM, cell, shots, holds=False)
        yield Claim(GLITTER, cell, shots, GLITTER in on)
        for indicator in sorted({*board.at(SENSED, cell), *on} - {GLITTER, SCREAM}):
            yield Claim(SENSED, cell, indicator, indicator in on)


def walk(
    board: GroundBoard, holding: Collection[Claim], targets: Collection[str] = ()
) -> list[WalkStep]:
    """Enter every room that can be reached. Then shoot at one of `targets`, if any, and go on."""
    world = CustomWorld(board, holding, {"arrows": 1})
    steps: list[WalkStep] = []
    visited: set[Cell] = set()

    def take(action: str | None) -> None:
        if action:
            world.step(action)
        steps.append(WalkStep(action, world.pose, [w for w in world.percept if world.percept[w]]))
        visited.add(world.pose.cell)

    def go_to(goals: Collection[Pose]) -> bool:
        """Walk to the nearest of some poses, and tell whether any can be reached."""
        search = RouteSearch(world.pose, visited, {pose.cell for pose in goals})
        end = next((state for layer in search for state in layer if state in goals), None)
        for action in search.actions_to(end) if end else ():
            take(action)
        return end is not None

    def explore() -> None:
        safe = [c for c in board.setting.cells() if not world.there.get(c, set()) & world.deadly]
        goals = {Pose(cell, facing) for cell in safe for facing in range(4)}
        while go_to({pose for pose in goals if pose.cell not in visited}):
            pass

    take(None)
    explore()
    lairs = [cell for cell, kinds in world.there.items() if not kinds.isdisjoint(targets)]
    stands = [Pose(cell, facing) for cell in visited for facing in range(4)]
    if aims := [(distance(p.cell, c), p) for p in stands for c in lairs if p.aims_at(c)]:
        go_to([min(aims)[1]])
        take(SHOOT)
        explore()
    return steps


def disagreement(
    own: Believer, right: Believer, steps: Sequence[WalkStep], deadline: Deadline
) -> tuple[str, str] | None:
    """Return what the student's file says after a history and what it should, if those differ."""
    said = own.beliefs(steps, deadline)
    truth = right.beliefs(steps, deadline)
    if said == truth:
        return None
    last = steps[-1]
    ending = f"which ends with {join(last.on or ['nothing sensed'])} in {name(last.pose.cell)}"
    if said is None:
        return f"Your file rules out this history, {ending}.", "It should be possible."
    if truth is None:
        return f"Your file allows this history, {ending}.", "It should be impossible."
    belief = min(said ^ truth)
    if belief in said:
        return f"By your file, {belief}.", "That should not follow."
    return f"By your file, it does not follow that {belief}.", "It should follow."


def first_disagreement(
    own: Believer, right: Believer, steps: list[WalkStep], deadline: Deadline
) -> tuple[list[WalkStep], tuple[str, str]]:
    """Cut a history on which the files disagree at the first step at which they do."""
    length = 1
    while not (words := disagreement(own, right, steps[:length], deadline)):
        length += 1
    return steps[:length], words


# The comparison of two files.


class FileDifference(NamedTuple):
    """What each file says of one layout, or of one history in it. It quotes no rule."""

    check: str
    layout: Sequence[Claim] | None  # None if it is about no layout in particular.
    said: str
    truth: str
    steps: Sequence[WalkStep] = ()


class Side(Checker):
    """The student's or the instructor's file, ground on one board."""

    def __init__(self, board: GroundBoard) -> None:
        self.board = board
        named = dict(board.claims(AT, SENSED, HARM, DEADLY, TARGET, PRIZE))
        self.places = [claim for claim in named if claim.predicate == AT]
        rules = board.rules_for(named.values())
        spare = count(board.ground.atoms)
        for claim, body in _effects(board):
            if claim not in named:
                named[claim] = next(spare)
            rules.append(Rule.of([named[claim]], body))
        super().__init__(rules, named, self.places)
        self.deadly_start = Claim(HARM, board.setting.start, "0")

    def can_be_played(self, deadline: Deadline) -> bool:
        """Tell whether the file allows a layout whose start is safe."""
        return self.allows([self.deadly_start._replace(holds=False)], deadline)

    def playable_worlds(self) -> tuple[BooleanCircuit, dict[Claim, int]]:
        """Return a circuit that holds a world whose start is safe, and its gates."""
        circuit = BooleanCircuit()
        return circuit, self.solve_in(circuit, {self.deadly_start: FALSE})

    def chance_matters(self, kind: str, deadline: Deadline) -> bool:
        """Tell whether a kind's chance has an effect: it is chosen, and not in a fixed number."""
        if not self._is_chosen(kind):
            return False
        circuit, values = self.playable_worlds()
        things = [(values[claim], 1) for claim in self.places if claim.term == kind]
        asked = {abs(gate) for gate, _ in things}
        atoms, _ = GroundSolver(circuit.rules, asked).solve([], deadline.left())
        if atoms is None:
            return False
        number = sum((abs(gate) in atoms) == (gate > 0) for gate, _ in things)
        more = circuit.at_least(number + 1, things)
        fewer = -circuit.at_least(number, things)
        circuit.require(circuit.any_of([more, fewer]))
        return _has_answer_set(circuit, deadline)

    def _is_chosen(self, kind: str) -> bool:
        """Tell whether placing a kind takes any choice beyond placing the other kinds."""
        program = self.board.program
        own, others = set(), set()
        for claim, atom in self.board.claims(AT):
            if claim.term == kind:
                own.update(program.defining[atom])
            else:
                others.update(program.defining[atom])
        rules = [program.rules[number] for number in program.cone(own, others - own)]
        return any(
            rule.is_choice or len(rule.head) > 1 or any(-n in program.cyclic for n, _ in rule.body)
            for rule in rules
        )


def _has_answer_set(circuit: BooleanCircuit, deadline: Deadline) -> bool:
    return GroundSolver(circuit.rules).solve([], deadline.left())[0] is not None


def _effects(board: GroundBoard) -> Iterator[tuple[Claim, list[int]]]:
    """Yield rules for what `deadly`, `target` and `prize` do to the things that are there."""
    for (_, cell, kind, _), there in board.claims(AT):
        deadly, target, prize = (board.at(each).get(kind) for each in (DEADLY, TARGET, PRIZE))
        spared = [-target] if target else []
        if deadly:
            yield Claim(_BARRED, cell, ""), [there, deadly, *spared]
        if target:
            yield Claim(_SHOT, cell, kind), [there, target]
        if prize:  # The shot that opens a deadly room kills any prize that is a target.
            harm = board.literal(Claim(HARM, cell, "0"))
            yield Claim(_TAKEN, cell, kind), [there, prize, *spared]
            yield Claim(_TAKEN, cell, kind), [there, prize, -harm]


class FileComparison:
    """The student's file and the instructor's, on one board.

    Each search yields its differences, and raises `OutOfTime` if it cannot rule out others.
    """

    def __init__(self, own: Side, right: Side, shown: Collection[str]) -> None:
        """The checks in `shown` have an example already, so theirs need not be the smallest."""
        self._own = own
        self._right = right
        self._shown = shown
        self._both_ways = ((own, right), (right, own))
        self._places = sorted({*own.places, *right.places})
        self._same_layouts = self._same_percepts = False  # Until that is proved.

    def layouts(self, deadline: Deadline) -> Iterator[FileDifference]:
        """Compare the layouts that the files allow, and then the chance of each kind."""
        is_same = True
        for first, second in self._both_ways:
            circuit = BooleanCircuit()
            values = first.solve_in(circuit, {})
            search = CounterexampleSearch(
                circuit, values, dict.fromkeys(self._places, TRUE), second, deadline
            )
            if example := search.find():
                is_same = False
                if first is self._own:
                    check, said, truth = "allows-too-much", "allows", "It should not."
                else:
                    check, said, truth = "allows-too-little", "does not allow", "It should."
                if check not in self._shown:
                    example = search.smallest(example)
                yield FileDifference(check, example.layout, f"Your file {said} this layout.", truth)
        self._same_layouts = is_same
        for kind in self._right.board.kinds:
            mine, theirs = self._own.board.chance(kind), self._right.board.chance(kind)
            is_shared = kind in self._own.board.kinds
            if mine != theirs and is_shared and self._right.chance_matters(kind, deadline):
                said = f"Your file gives {kind} a chance of {mine}% in each room."
                yield FileDifference(CHANCE, None, said, f"It should be {theirs}%.")
                return

    def percepts(self, deadline: Deadline) -> Iterator[FileDifference]:
        """Compare the worlds of the layouts that both files allow."""
        if not self._same_layouts:
            circuit, values = self._right.playable_worlds()
            self._own.solve_in(circuit, self._layout(values))
            if not _has_answer_set(circuit, deadline):  # Then nothing shows that the senses agree.
                said = "Your file allows none of the right layouts."
                yield FileDifference("no-layout", None, said, "Percepts are compared in those.")
                return
        for first, second in self._both_ways:
            circuit = BooleanCircuit()
            values = first.solve_in(circuit, {})
            if not self._same_layouts:
                second.solve_in(circuit, self._layout(values))
            search = CounterexampleSearch(
                circuit, values, self._observable(circuit, values), second, deadline
            )
            if example := search.find():
                difference = self._describe_mismatch(example, first, second)
                if difference.check not in self._shown:
                    difference = self._describe_mismatch(search.smallest(example), first, second)
                yield difference
                return
        self._same_percepts = True

    def beliefs(self, deadline: Deadline) -> Iterator[FileDifference]:
        """Compare beliefs along walks through worlds that differ. Equal worlds need no walk."""
        if self._same_layouts and self._same_percepts:
            return
        own, right = Believer(self._own.board), Believer(self._right.board)
        for example, steps in self._histories(deadline):
            if words := disagreement(own, right, steps, deadline):
                if "differ" not in self._shown:
                    with suppress(OutOfTime):
                        steps, words = first_disagreement(own, right, steps, deadline)
                yield FileDifference("differ", example.layout, *words, steps)
                return

    def _histories(self, deadline: Deadline) -> Iterator[tuple[Counterexample, list[WalkStep]]]:
        """Yield walks through worlds that only one file has.

        If there are any, end with `OutOfTime`, since other worlds and other shots were not tried.
        """
        searches = []
        for first, second in self._both_ways:
            circuit, values = first.playable_worlds()
            met = self._observable(circuit, values)
            searches.append(
                (first.board, CounterexampleSearch(circuit, values, met, second, deadline))
            )
        targets = {*self._own.board.at(TARGET), *self._right.board.at(TARGET)}
        for number in range(WALKS):
            worlds = [(board, found) for board, search in searches if (found := search.find())]
            if number == 0 and not worlds:
                return
            for board, example in worlds:
                yield example, walk(board, example.holding)
            if targets and number < WALKS_WITH_A_SHOT:
                for board, example in worlds:
                    yield example, walk(board, example.holding, targets)
        raise OutOfTime("no history was found on which the beliefs differ")

    def _layout(self, values: Mapping[Claim, int]) -> dict[Claim, int]:
        """Return a gate for each thing that either file may place."""
        return {claim: values.get(claim, FALSE) for claim in self._places}

    def _observable(self, circuit: BooleanCircuit, values: Mapping[Claim, int]) -> dict[Claim, int]:
        """Return the claims to compare, each with a gate for whether an agent could observe it."""
        setting = self._right.board.setting
        start = self._right.deadly_start
        is_playable = -values.get(start, FALSE)
        numbers = {cell: number for number, cell in enumerate(setting.cells())}
        ways_in: dict[int, list[LoopBody]] = {}
        for (x, y), number in numbers.items():
            is_open = ((-values.get(Claim(_BARRED, (x, y), ""), FALSE), 1),)
            beside = [numbers[near] for near in neighbours((x, y)) if setting.has(near)]
            ways_in[number] = [(((other, 1),), is_open, 2) for other in beside]
        ways_in[numbers[setting.start]] = [((), ((is_playable, 1),), 1)]
        reached = circuit.least_fixpoint(ways_in)
        met = dict.fromkeys([*self._places, start], TRUE)
        for claim in sorted({*self._own.named, *self._right.named} - met.keys()):
            if claim.predicate in (SENSED, _TAKEN) and claim.cell in numbers:
                met[claim] = reached[numbers[claim.cell]]
            elif claim.predicate in (HARM, _SHOT, _BARRED):  # Beliefs show these from afar.
                met[claim] = is_playable
        return met

    def _describe_mismatch(
        self, example: Counterexample, first: Side, second: Side
    ) -> FileDifference:
        """Say which claims of the example the second file cannot match together."""
        deadline = Deadline(_WORDING_SECONDS)
        layout = [claim for claim in example.compared if claim.predicate == AT]
        others = [claim for claim in example.compared if claim.predicate != AT]
        others.sort(key=lambda claim: (list(_CHECKS).index(claim.predicate), claim))
        by_literal = {second.literal(claim): claim for claim in reversed(others)}
        fixed = list(map(second.literal, layout))
        needed = second.clash(list(dict.fromkeys(map(second.literal, others))), fixed, deadline)
        claims = [by_literal[literal] for literal in needed] if needed else others
        claim = claims[0]
        opposite = claim._replace(holds=not claim.holds)
        if len(claims) == 1 and not first.allows([*layout, opposite], deadline):
            said, truth = _plain_fault(claim if first is self._own else opposite)
        else:
            world = join([_words(each) for each in claims])
            if first is self._own:
                said, truth = f"Your file has an answer set that {world}.", "It should have none."
            else:
                said, truth = f"Your file has no answer set that {world}.", "It should have one."
        return FileDifference(_CHECKS[claim.predicate], example.layout, said, truth)


def _words(claim: Claim) -> str:
    holds, fails = _WORDS[claim.predicate]
    return (holds if claim.holds else fails).format(term=claim.term, cell=name(claim.cell))


def _plain_fault(claim: Claim) -> tuple[str, str]:
    """Return the words for a claim that the student's file always makes, and should never."""
    if claim.predicate == SENSED:
        truth = "There should be none." if claim.holds else "There should be one."
    elif claim.predicate in (HARM, _BARRED):
        truth = "It should be safe." if claim.holds else "It should be deadly."
    elif claim.predicate == _SHOT:
        truth = "It should survive." if claim.holds else "An arrow should kill it."
    else:
        truth = "It should be no prize." if claim.holds else "It should be one."
    return f"Your file {_words(claim)}.", truth
