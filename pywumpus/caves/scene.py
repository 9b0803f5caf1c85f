"""A cave on a page: the true world, beside the agent's map turned to line up with it.

That map has a proof for each decided cell, and odds for each other one.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from textwrap import wrap

from pywumpus.caves.drawing import believed_cells, box_around, draw_beliefs
from pywumpus.caves.grid import COMPASS, DIRECTIONS, Cell, Pose, neighbours
from pywumpus.caves.history import BUMPED, SHOT
from pywumpus.caves.knowledge import CLEAR, TRAP, WUMPUS, KnowledgeBase
from pywumpus.caves.odds import Chances, Prior, RunningOdds
from pywumpus.caves.proofs import NoProof, explain_cell, known_claim
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.vocabulary import CONFOUNDED, GLITTER, SEE_GUN, STENCH, Cave
from pywumpus.caves.world import CaveWorld
from pywumpus.core.agent import TRIES, TRY_NUMBER, Beliefs, Rules
from pywumpus.core.scene import (
    MIND,
    WORLD,
    Axes,
    Board,
    Note,
    Panel,
    Picture,
    Question,
    Scene,
    Sheet,
    Spot,
    Tile,
    Tiles,
)
from pywumpus.core.wording import join, name
from pywumpus.core.world import DIED
from pywumpus.engine.priors import odds_assume
from pywumpus.logic.added_rules import ADDED_RULES
from pywumpus.logic.reasoner import Citations
from pywumpus.logic.solver import OutOfTime

THINGS = {GLITTER: "gold", SEE_GUN: "gun"}
DEAD = "dead-agent"

# Where each piece of news has all the suspect cells weighed again, the work grows as a square.
MOST_WEIGHINGS = 500_000


class BeliefBoard:
    """Must be shown every step, since it looks only at the cells that the latest one judged."""

    def __init__(self, spot_of: Callable[[Cell], Spot]) -> None:
        self.caveats: list[str] = []
        self._spot_of = spot_of
        self._base: KnowledgeBase | None = None
        self._drawn: set[Spot] = set()
        self._weighings = 0
        self._is_weighing = self._is_proving = True

    def _begin(self, base: KnowledgeBase, rules: Rules) -> None:
        self._base, self._observed, self._drawn = base, 0, set()
        prior = Prior.stated(base.cave, rules)
        self._odds = RunningOdds(base, prior)
        self._assumption = odds_assume(prior.written(base.cave), rules)
        self._stench: set[Cell] = set()
        if not (base.encodings.is_verified or self.caveats):
            self.caveats.append(base.encodings.why_no_odds)
        self._proofs: dict[tuple[Cell, str], Note] = {}

    def assumption(self) -> str:
        """Say what the odds on the board assume, while it shows any."""
        has_odds = self._base is not None and self._is_weighing and self._odds.cells
        return self._assumption if has_odds else ""

    def follow(self, reasoner: CaveReasoner) -> Tiles:
        """Return the tiles that the latest step may have changed."""
        self._reasoner, base, tiles = reasoner, reasoner.base, Tiles()
        if base is not self._base:
            tiles = dict.fromkeys(self._drawn)
            self._begin(base, reasoner.history.rules)
        news = base.trail.observations[self._observed :]
        if not news:
            return tiles
        self._observed += len(news)
        judged = set(base.latest.hazards)
        stench = base.knowledge.stench & base.trail.visited
        changed = judged | {seen.cell for seen in news} | (stench ^ self._stench)
        self._stench = stench
        for cell in sorted(changed | self._weigh(reasoner, judged)):
            tiles[self._spot_of(cell)] = self._tile(base, cell)
            self._drawn.add(self._spot_of(cell))
        return tiles

    def _weigh(self, reasoner: CaveReasoner, judged: set[Cell]) -> set[Cell]:
        """Return the cells whose odds have changed."""
        bearing = {c for c in judged if c in reasoner.knowledge.suspects or c in self._odds.cells}
        if not self._is_weighing or not (bearing or reasoner.cave.has_sides):
            return set()
        self._weighings += len(reasoner.knowledge.suspects) * self._odds.is_tied
        if self._weighings <= MOST_WEIGHINGS:
            return self._odds.weigh(bearing)
        self._is_weighing = False
        self.caveats.append(
            f"From step {reasoner.history.step} the map is too large to weigh at every step: "
            "'pywumpus reason TRACE --step N' gives the probabilities."
        )
        return set(self._odds.cells)

    def _tile(self, base: KnowledgeBase, cell: Cell) -> Tile | None:
        marks, claim = marks_to_draw(base.cave, cell, _marks(base, cell)), known_claim(base, cell)
        if not marks:
            return None
        doubts = [mark.removeprefix("maybe-") for mark in marks if mark.startswith("maybe-")]
        if claim:
            return Tile(" ".join(marks), note=self._proof(cell, claim))
        odds = self._odds.cells.get(cell) if self._is_weighing else None
        label = percent(odds.risk) if odds else ""
        return Tile(" ".join(marks), label, _suspicion(doubts, odds))

    def _proof(self, cell: Cell, claim: str) -> Note:
        """Return the proof from the step that decided the cell: later percepts cannot undo it."""
        if self._is_proving and (cell, claim) not in self._proofs:
            try:
                proof = explain_cell(self._reasoner.base, self._reasoner.history.step, cell)
                self._proofs[cell, claim] = proof_note(proof["summary"], proof, self._spot_of)
            except NoProof as error:
                return Note(f"Decided, but {error.cause}.")
            except OutOfTime:
                self._is_proving = False
                self.caveats.append("A proof took too long, so later ones are left out.")
        return self._proofs.get((cell, claim), Note("Decided, but the proof is left out."))


def proof_note(summary: str, proof: Citations, spot_of: Callable[[Cell], Spot]) -> Note:
    cited = [*proof["given"], *proof["observations"]]
    places = {spot_of((seen["cell"][0], seen["cell"][1])) for seen in proof["observations"]}
    return Note(
        summary,
        tuple(sorted((seen["step"], seen["text"]) for seen in cited)),
        tuple(rule["text"] for rule in proof["rules"]),
        tuple(sorted(places)),
    )


def marks_to_draw(cave: Cave, cell: Cell, here: Set[str]) -> list[str]:
    """Choose among all the marks that are true of a cell, and put them in order."""
    if "wall" in here:
        return ["wall"]
    if "visited" in here:
        sensed = (mark for mark in (STENCH, cave.trap_sign, *THINGS.values()) if mark in here)
        return ["visited", *["home"] * (cell == cave.start.cell), *sensed]
    if "safe" in here:
        return ["safe"]
    hazards = cave.trap, "wumpus"
    certain = [hazard for hazard in hazards if hazard in here]
    doubts = [f"maybe-{h}" for h in hazards if f"maybe-{h}" in here and h not in certain]
    return ["deadly" if certain else "doubtful", *certain, *doubts] if certain or doubts else []


def _marks(base: KnowledgeBase, cell: Cell) -> set[str]:
    knowledge, cave = base.knowledge, base.cave
    hazards = knowledge.suspects.get(cell, CLEAR)
    holds = {
        "visited": cell in base.trail.visited,
        "safe": cell in knowledge.safe,
        "wall": cell in knowledge.wall,
        cave.trap: TRAP in hazards.certain,
        "wumpus": WUMPUS in hazards.certain,
        f"maybe-{cave.trap}": TRAP in hazards.possible,
        "maybe-wumpus": WUMPUS in hazards.possible,
        STENCH: cell in knowledge.stench,
        cave.trap_sign: cell in knowledge.trap_sign,
        **{THINGS[sign]: cell in cells for sign, cells in base.trail.lying.items()},
    }
    return {mark for mark, is_here in holds.items() if is_here}


def _suspicion(doubts: list[str], odds: Chances | None) -> Note:
    options = []
    for hazard in doubts:
        is_wumpus = hazard == "wumpus"
        noun = "the wumpus" if is_wumpus else f"a {hazard}"
        options.append(
            f"{noun} ({percent(odds.wumpus if is_wumpus else odds.trap)})" if odds else noun
        )
    summary = f"Undecided: it may hold {' or '.join(options)}."
    if odds and len(options) > 1:
        summary += f" The risk of entering is {percent(odds.risk)}."
    if odds and odds.is_estimate:
        summary += " The figures are estimates."
    return Note(summary)


def percent(chance: float) -> str:
    """Rounding must not make a doubt look like a certainty."""
    text = f"{chance:.0%}"
    return text if chance in (0, 1) else {"0%": "<1%", "100%": ">99%"}.get(text, text)


def legend(cave: Cave) -> dict[str, str]:
    return {
        "agent": "agent",
        DEAD: "agent, dead",
        "home": "home",
        "visited": "visited",
        "safe": "proved safe",
        "wumpus": "wumpus",
        "maybe-wumpus-key": "maybe wumpus",
        "dead-wumpus": "dead wumpus",
        cave.trap: cave.trap,
        f"maybe-{cave.trap}-key": f"maybe {cave.trap}",
        "doubtful-key": "risk of entering",
        f"{STENCH}-key": STENCH,
        f"{cave.trap_sign}-key": cave.trap_sign,
        THINGS[GLITTER]: "gold",
        THINGS[SEE_GUN]: "gun",
        "wall": "wall",
        "unknown": "unknown",
    }


class CaveScene(Scene):
    """Both boards of a cave."""

    boards = (
        Board(WORLD, "The true world", "floor"),
        Board(MIND, "What the agent knows", "unknown"),
    )

    def __init__(self, world: CaveWorld, reasoner: Callable[[], CaveReasoner] | None) -> None:
        self._world, self._reasoner = world, reasoner
        layout, cave = world.layout, world.cave
        self.columns, self.rows = layout.width, layout.height
        self.legend = legend(cave)
        self._beliefs, self._landing = BeliefBoard(self._spot_of_own), 0
        self._stale = {cell for row in layout.rows() for cell in row if not layout.is_floor(cell)}
        self._stale |= {*layout.traps, *layout.coins, *filter(None, [layout.gun])}

    def tiles(self) -> Mapping[str, Tiles]:
        world = self._world
        lively = {world.home, world.pose.cell, *filter(None, [world.layout.wumpus])}
        truth = {self._spot(cell): self._true_tile(cell) for cell in self._stale | lively}
        self._stale = {world.home}  # A portal may move it.
        if self._reasoner is None:
            return {WORLD: truth}
        reasoner = self._reasoner()
        # An agent that does not know where it started also has beliefs about cells off the board.
        known = {
            (column, row): tile
            for (column, row), tile in self._beliefs.follow(reasoner).items()
            if 0 <= column < self.columns and 0 <= row < self.rows
        }
        self._landing = reasoner.history.step if self.has_jumped() else self._landing
        self.caveat = " ".join(self._beliefs.caveats)
        return {WORLD: truth, MIND: known}

    def pose(self) -> tuple[Spot, int]:
        return self._spot(self._world.pose.cell), 90 * self._world.pose.facing

    def player(self) -> str:
        world = self._world
        tile = self._true_tile(world.pose.cell)
        is_sharing = tile and tile.marks != "floor home"
        return (DEAD if world.outcome == DIED else super().player()) + " sharing" * bool(is_sharing)

    def remark(self) -> str:
        sentences = [self._beliefs.assumption()]
        if self._landing:
            sentences.append(
                f"Since the teleport at step {self._landing}, the agent has new coordinates: it "
                "calls the cell where it landed (0,0), and the way that it then faced north."
            )
        return " ".join(sentences).strip()

    def axes(self, board: str) -> Axes:
        if board == WORLD:
            return Axes("x", "y", range(self.columns), range(self.rows - 1, -1, -1))
        frame, top = self._world.frame, self.rows - 1
        across = frame.facing % 2
        first = frame.relative((0, top))
        east, south = frame.relative((1, top)), frame.relative((0, top - 1))

        def numbers(axis: int, second: Cell, count: int) -> range:
            stride = second[axis] - first[axis]
            return range(first[axis], first[axis] + stride * count, stride)

        columns, rows = numbers(across, east, self.columns), numbers(1 - across, south, self.rows)
        return Axes("xy"[across], "yx"[across], columns, rows)

    def facts(self) -> Sequence[str]:
        world = self._world
        holdings = world.holdings() or ["the arrow"] * world.has_arrow
        return [f"holds {thing}" for thing in holdings]

    def has_jumped(self) -> bool:
        return bool(self._world.percept.get(CONFOUNDED))

    def _spot(self, cell: Cell) -> Spot:
        return cell[0], self.rows - 1 - cell[1]

    def _spot_of_own(self, cell: Cell) -> Spot:
        return self._spot(self._world.frame.absolute(cell))

    def _true_tile(self, cell: Cell) -> Tile | None:
        world, layout = self._world, self._world.layout
        if not layout.is_floor(cell):
            return Tile("wall")
        present = {
            "home": cell == world.home,
            world.cave.trap: cell in layout.traps,
            "wumpus" if world.wumpus else "dead-wumpus": cell == layout.wumpus,
            **{THINGS[sign]: cell in cells for sign, cells in world.things.items()},
        }
        marks = [mark for mark, is_here in present.items() if is_here]
        return Tile(" ".join(["floor", *marks])) if marks else None


# Still pictures of a history: as a question, and with its answer.

ANSWER, QUESTION = "What the agent knows", "What the agent has sensed"

_WIDTH = 80
_UNSAID = (ADDED_RULES, TRIES, TRY_NUMBER)


def belief_sheet(cave: Cave, beliefs: Beliefs, title: str = ANSWER) -> Sheet:
    trap = cave.trap_term
    terms = {term: term for term in ("visited", "safe", "wall", STENCH, cave.trap_sign)} | THINGS
    terms |= {"wumpus": "maybe-wumpus", trap: f"maybe-{cave.trap}"}
    terms |= {"certain_wumpus": "wumpus", f"certain_{trap}": cave.trap}
    holds = {mark: believed_cells(beliefs, term) for term, mark in terms.items()}
    weighed = beliefs.get("probabilities", {}).get("cells", ())
    risks = {tuple(entry["cell"]): percent(entry["risk"]) for entry in weighed}
    in_view = _in_view(holds["visited"])
    tiles = {}
    for cell in in_view:
        if marks := marks_to_draw(cave, cell, {mark for mark in holds if cell in holds[mark]}):
            tiles[cell] = Tile(" ".join(marks), risks.get(cell, "") * ("doubtful" in marks))
    pose = Pose(tuple(beliefs["position"]), cave.facings.index(beliefs["facing"]))
    has_odds = any(tile.label for tile in tiles.values())
    caption = [odds_assume(beliefs["probabilities"]["prior"])] if has_odds else []
    return Sheet(title, [panel(title, in_view, tiles, pose)], caption, legend(cave))


def panel(title: str, cells: Iterable[Cell], tiles: Mapping[Cell, Tile], pose: Pose) -> Panel:
    """Lay out the box around some cells, with north up."""
    rows = box_around(cells)
    spots = {cell: (x, y) for y, row in enumerate(rows) for x, cell in enumerate(row)}
    return Panel(
        Board(MIND, title, "unknown"),
        Axes("x", "y", [x for x, _ in rows[0]], [row[0][1] for row in rows]),
        {spots[cell]: tile for cell, tile in tiles.items()},
        [(spots[pose.cell], Tile(f"agent@{90 * pose.facing} sharing"))],
    )


def question_of(reasoner: CaveReasoner) -> Question:
    cave, sensed, given = reasoner.cave, _sensed(reasoner), list(_given(reasoner))
    signs = [f"{s.capitalize()} at {every(sensed[s])}." for s in cave.lasting if sensed.get(s)]
    answer = {**reasoner.full_beliefs(), STENCH: sensed[STENCH]}  # Even one that a kill ended.
    in_view = _in_view(believed_cells(sensed, "visited"))
    answer_sheet = belief_sheet(cave, answer)
    return Question(
        with_words(draw_beliefs(cave, sensed, showing=in_view), [*signs, *given]),
        belief_sheet(cave, sensed, QUESTION)._replace(caption=given),
        answer_sheet._replace(caption=[*given, *answer_sheet.caption]),
    )


def with_words(question: Picture, sentences: Sequence[str]) -> Picture:
    lines = [[(line, "")] for sentence in sentences for line in wrap(sentence, _WIDTH)]
    return question._replace(title=QUESTION, rows=[*question.rows, *[[]] * bool(lines), *lines])


def every(cells: Iterable[Cell]) -> str:
    return join([name(cell) for cell in sorted(cells)])


def shot_in_words(stand: Cell, facing: int, has_hit: bool, later: Sequence[Cell]) -> str:
    """A scream changes what the cells that are entered `later` can show."""
    heard = "a scream" if has_hit else "no scream"
    said = f"It shot {COMPASS[facing]} from {name(stand)}, and heard {heard}."
    return f"{said} Only after that did it enter {every(later)}." if has_hit and later else said


def told(rules: Rules) -> Iterator[str]:
    """Yield what the agent was told, if anything."""
    stated = [f"{key.replace('_', ' ')} {v}" for key, v in rules.items() if key not in _UNSAID]
    stated += [f"the rules in {file['name']}" for file in rules.get(ADDED_RULES, ())]
    if stated:
        yield f"The agent is told: {join(stated)}."


def _in_view(visited: set[Cell]) -> set[Cell]:
    return visited.union(*map(neighbours, visited))


def _sensed(reasoner: CaveReasoner) -> Beliefs:
    """Return beliefs in which nothing is deduced."""
    trail, (cell, facing) = reasoner.trail, reasoner.pose
    return {
        "position": cell,
        "facing": reasoner.cave.facings[facing],
        "visited": trail.visited,
        "wall": {seen.cell for seen in trail.observations if seen.kind == BUMPED},
        **trail.ever_on,
        **trail.lying,
    }


def _given(reasoner: CaveReasoner) -> Iterator[str]:
    """Yield what a map cannot show."""
    trail = reasoner.trail
    yield from told(reasoner.history.rules)
    if trail.premises.slain is not None:
        yield "The agent killed the wumpus before a portal dropped it here."
    for shot in (seen for seen in trail.wumpus_evidence if seen.kind == SHOT):
        later = [cell for cell in trail.visited if trail.at[cell][0].step > shot.step]
        facing = DIRECTIONS.index(shot.direction)
        yield shot_in_words(shot.cell, facing, trail.killed_at == shot.step, later)
