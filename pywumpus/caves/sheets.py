"""Still pictures of a history: as a question, and with its answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import wrap

from pywumpus.caves.drawing import believed_cells, box_around, draw_beliefs
from pywumpus.caves.grid import COMPASS, DIRECTIONS, Cell, Pose, neighbours
from pywumpus.caves.history import BUMPED, SHOT
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.scene import THINGS, legend, marks_to_draw, percent
from pywumpus.caves.vocabulary import STENCH, Cave
from pywumpus.core.added_rules import ADDED_RULES
from pywumpus.core.agent import TRIES, TRY_NUMBER, Beliefs, Rules
from pywumpus.core.picture import Picture
from pywumpus.core.priors import odds_assume
from pywumpus.core.scene import MIND, Axes, Board, Panel, Question, Sheet, Tile
from pywumpus.core.wording import join, name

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
    yield from told(reasoner.rules)
    if trail.premises.slain is not None:
        yield "The agent killed the wumpus before a portal dropped it here."
    for shot in (seen for seen in trail.wumpus_evidence if seen.kind == SHOT):
        later = [cell for cell in trail.visited if trail.at[cell][0].step > shot.step]
        facing = DIRECTIONS.index(shot.direction)
        yield shot_in_words(shot.cell, facing, trail.killed_at == shot.step, later)
