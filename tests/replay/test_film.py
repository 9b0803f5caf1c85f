"""The stored changes add up, at every step, to what the reasoner believes and the world holds."""

from functools import cache

import pytest

from pywumpus.caves.grid import COMPASS
from pywumpus.caves.proofs.cores import OutOfTime
from pywumpus.files.histories import history_of_trace
from pywumpus.files.traces import parse_trace
from pywumpus.replay.film import shoot
from pywumpus.replay.scenes import cave_mind
from tests.replay.games import F, record, trace_of

CAVES = ["demo", "portal", "textbook", "gun-cave"]


@cache
def film_of(name):
    return shoot(trace_of(name))


def boards(film, name):
    """Yield the board after each step, by the coordinates written on its axes."""
    tiles, axes = {}, None
    for shot in film.shots:
        tiles |= shot.tiles.get(name, {})
        axes = shot.axes.get(name, axes)
        order = 1 if axes.across == "x" else -1
        yield {(axes.columns[c], axes.rows[r])[::order]: t for (c, r), t in tiles.items() if t}


def marked(board, *marks):
    return sorted(list(c) for c, tile in board.items() if {*marks} & {*tile.marks.split()})


def beliefs_by_step(trace):
    history = history_of_trace(trace)
    reasoner = history.reasoner(0)
    yield reasoner.beliefs()
    for entry in history.entries[1:]:
        reasoner.observe(entry.action, entry.percept)
        yield reasoner.beliefs()


@pytest.mark.parametrize("name", CAVES)
def test_the_agents_map_is_the_reasoners(name):
    trace = trace_of(name)
    cave = trace.game.cave
    for board, beliefs in zip(boards(film_of(name), "mind"), beliefs_by_step(trace), strict=False):
        assert marked(board, "visited") == beliefs["visited"]
        assert marked(board, "visited", "safe") == beliefs["safe"]
        assert marked(board, "wall") == beliefs["wall"]
        assert marked(board, "gold") == beliefs["glitter"]
        for mark, term in (("wumpus", "wumpus"), (cave.trap, cave.trap_term)):
            assert marked(board, mark, f"maybe-{mark}") == beliefs[term]
            assert marked(board, mark) == beliefs[f"certain_{term}"]


@pytest.mark.parametrize("facing", "^>v<")
def test_the_agents_map_lines_up_with_the_world(facing):
    scenario = {"game": "wumpus2", "map": f"######\n#W...#\n#..{facing}.#\n#...G#\n######\n"}
    film = shoot(parse_trace(record(scenario, [F, F, F]), "turned"))
    known, true = {}, film.shots[0].tiles["world"]
    for shot in film.shots:
        known |= shot.tiles.get("mind", {})
        assert "visited" in known[shot.spot].marks
    (wall,) = [spot for spot, tile in known.items() if tile and tile.marks == "wall"]
    assert true[wall].marks == "wall"


@pytest.mark.parametrize("name", CAVES)
def test_the_true_world_is_the_recorded_one(name):
    film = film_of(name)
    _, *later = zip(film.shots, boards(film, "world"), strict=True)
    for (shot, board), step in zip(later, trace_of(name).steps, strict=True):
        state = step.record["state"]
        assert [shot.spot[0], film.scene.rows - 1 - shot.spot[1]] == state["position"]
        assert COMPASS[shot.degrees // 90] == state["facing"]
        assert bool(marked(board, "wumpus")) == state["wumpus_alive"]
        assert len(marked(board, "home")) == 1


def test_each_decided_cell_has_a_proof_from_the_past():
    for step, board in enumerate(boards(film_of("demo"), "mind")):
        for (x, y), tile in board.items():
            if "doubtful" in tile.marks:
                assert tile.note.summary.startswith("Undecided: it may hold")
            else:
                assert tile.note.summary.startswith(f"({x},{y}) ")
                assert max(when for when, _ in tile.note.observations) <= step


def test_the_odds_are_those_of_bayes_rule():
    # One breeze, and two cells with a prior of 1/5: 0.2 / (1 - 0.8 ** 2).
    board = list(boards(film_of("textbook"), "mind"))[1]
    assert board[2, 2].label == board[3, 1].label == "56%"


@pytest.mark.parametrize("scenario", ["demo", "counted", "missed-shot"])
def test_the_odds_are_never_stale(scenario):
    trace = parse_trace(record(scenario), scenario)
    reasoner = history_of_trace(trace).reasoner(0)
    _, *later = boards(shoot(trace), "mind")
    for board, step in zip(later, trace.steps, strict=True):
        reasoner.observe(step.action, step.percept)
        for entry in reasoner.full_beliefs()["probabilities"]["cells"]:
            tile = board[tuple(entry["cell"])]
            assert "deadly" in tile.marks or tile.label == f"{entry['risk']:.0%}"


def test_odds_that_are_no_longer_weighed_are_not_left_stale(monkeypatch):
    monkeypatch.setattr(cave_mind, "MOST_WEIGHINGS", 2)
    film = shoot(trace_of("textbook"))
    labels = [any(tile.label for tile in board.values()) for board in boards(film, "mind")]
    assert labels[1]
    assert "too large to weigh" in film.shots[-1].caveat
    assert not any(shown and shot.caveat for shown, shot in zip(labels, film.shots, strict=True))


def test_a_proof_that_takes_too_long_is_left_out_and_says_so(monkeypatch):
    def give_up(*_):
        raise OutOfTime

    monkeypatch.setattr(cave_mind, "explain_cell", give_up)
    film = shoot(trace_of("portal"))
    assert "left out" in film.shots[0].caveat
    assert "left out" in next(boards(film, "mind"))[0, 0].note.summary


def test_the_mazes_map_is_the_reasoners():
    film, trace = film_of("money-maze"), trace_of("money-maze")
    for board, beliefs in zip(boards(film, "mind"), beliefs_by_step(trace), strict=True):
        assert marked(board, "visited") == beliefs["visited"]
        assert marked(board, "wall") == beliefs["walls"]
        seen = [[*c, int(board[tuple(c)].label)] for c in marked(board, "money")]
        assert seen == beliefs["money_seen"]
        for x, y, amount in beliefs["expected_money"]:
            assert float(board[x, y].label) == pytest.approx(amount, abs=0.06)
    assert [shot.score for shot in film.shots[:3]] == ["$0", "-$1", "$3"]
    assert [shot.has_jumped for shot in film.shots] == [0, 0, 0, 0, 0, 1, 0]


def test_beebots_widgets_move_as_recorded():
    film = film_of("beebot")
    _, *later = boards(film, "world")
    for board, step in zip(later, trace_of("beebot").steps, strict=True):
        assert marked(board, "hub") == [widget[:2] for widget in step.percept["widgets"]]
        assert len(marked(board, "arm")) == 2
        assert len(marked(board, "target", "covered")) == 3
    assert marked(later[0], "arm") != marked(later[-1], "arm")
