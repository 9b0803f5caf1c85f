"""Files that version 1 stored. Every later release must read them so: never edit the samples."""

import pytest

import pywumpus
from pywumpus.experiments.design import load_experiment
from pywumpus.files.histories import load_history
from pywumpus.files.traces import load_trace
from pywumpus.view.replay import Rerun
from tests.formats.samples import EXPERIMENT, VERSION_1, copy_results

# Each scenario has a script, so that no agent's choices bear on these values.
ENDINGS = {
    "wumpus2": ("away", 1, 4),
    "gun-cave": ("stopped", 96, 5),
    "textbook": ("died", -1016, 7),
    "money-maze": ("exited", -5, 5),
    "beebot": ("unsolved", 2.9, 3),
}
RULES = {
    "wumpus2": {"portals": 2, "coins": 2, "portal_prior": "1/10"},
    "gun-cave": {"width": 4, "height": 4, "pit_prior": "1/8"},
    "textbook": {"width": "4..7", "side_prior": "4..5", "shot_cost": 10},
    "money-maze": {"beam_takes_money": False},
    "beebot": {
        "rows": 4,
        "cols": 5,
        "obstacles": [[0, 0], [3, 4]],
        "targets": [[1, 3], [2, 2]],
        "sizes": [3],
        "handout": True,
        "target_cost": 4.5,
        "target_nodes": [200, 100],
    },
}
LAYOUTS = {
    "wumpus2": {
        "width": 7,
        "height": 6,
        "start": ((1, 1), 0),
        "wumpus": (5, 2),
        "traps": {(1, 4), (4, 4)},
        "coins": {(1, 2), (3, 1)},
        "walls": {(3, 3), (2, 4)},
    },
    "gun-cave": {
        "start": ((2, 2), 0),
        "wumpus": (3, 3),
        "traps": {(1, 4), (2, 1)},
        "coins": {(4, 1)},
        "gun": (3, 2),
    },
    "textbook": {"wumpus": (1, 3), "traps": {(2, 4), (3, 1)}, "coins": {(1, 3)}},
    "money-maze": {
        "entrance": (0, 0),
        "drawn_money": {
            (1, 0): 6,
            (2, 0): 9,
            (0, 1): 0,
            (2, 1): 0,
            (3, 1): 5,
            (2, 2): 8,
            (3, 2): 7,
        },
    },
}
BELIEFS = {
    "wumpus2-history.yaml": {
        "position": [0, 2],
        "wumpus_alive": False,
        "glitter": [],
        "confundus": [[-1, 2], [0, 3], [1, 2]],
    },
    "gun-cave-history.yaml": {"facing": "east", "has_arrow": False, "certain_wumpus": [[1, -1]]},
    "textbook-history.yaml": {"certain_wumpus": [[1, 3]], "certain_pit": [[3, 1]]},
    "money-maze-history.yaml": {"money": 3, "walls": [[0, 2], [3, 0]], "money_seen": [[2, 0, 9]]},
    "beebot-history.yaml": {"bee": [2, 0, "up_right"], "cost": 1.1, "uncovered": [[1, 3]]},
    "wumpus2-trace.jsonl": {"visited": [[0, 0]], "facing": "reast", "wall": [[1, 0]]},
    "gun-cave-trace.jsonl": {"position": [1, 0], "wumpus_alive": False, "see_gun": []},
    "textbook-trace.jsonl": {"position": [1, 4], "glitter": [[1, 3]], "wumpus_alive": False},
    "money-maze-trace.jsonl": {"money": -5, "position": [0, 0], "walls": [[0, 2], [3, 0]]},
    "beebot-trace.jsonl": {"widgets": [[1, 2, "vertical"]], "cost": 2.9, "uncovered": [[1, 3]]},
}


def ending(result):
    return result.outcome, result.score, len(result.actions)


@pytest.mark.parametrize("game", ENDINGS)
def test_a_scenario(game):
    scenario = pywumpus.load_scenario(VERSION_1 / f"{game}-scenario.yaml")
    world, layout = scenario.world(), LAYOUTS.get(game, {})
    assert world.rules == RULES[game]
    assert {key: getattr(world.layout, key) for key in layout} == layout
    assert ending(pywumpus.run(scenario)) == ENDINGS[game]


def test_the_keys_that_all_scenarios_share():
    scenario = pywumpus.load_scenario(VERSION_1 / "wumpus2-scenario.yaml")
    assert scenario.description == "A coin beside a portal."
    assert (scenario.seed, scenario.agent, scenario.max_steps) == (3, "bold", 50)


@pytest.mark.parametrize("name", BELIEFS)
def test_a_history_or_a_trace_as_one(name):
    beliefs = pywumpus.reason(VERSION_1 / name)
    assert {key: beliefs[key] for key in BELIEFS[name]} == BELIEFS[name]


def test_the_percepts_and_rules_of_a_history():
    history = load_history(VERSION_1 / "wumpus2-history.yaml")
    assert history.rules == {"portals": 3}
    assert [history.game.describe_percept(entry.percept) for entry in history.entries] == [
        "confounded",
        "stench, glitter",
        "stench",
        "scream",
        "tingle",
    ]


@pytest.mark.parametrize("game", ENDINGS)
def test_a_trace_plays_again(cli, tmp_path, game):
    path = VERSION_1 / f"{game}-trace.jsonl"
    trace = load_trace(path)
    expected = ("home", 0, 5) if game == "wumpus2" else ENDINGS[game]
    assert ending(Rerun(trace).result()) == expected
    assert trace.rules == ({} if game == "wumpus2" else RULES[game])
    cli("replay", path, "--html", tmp_path / "page.html")
    assert f"Outcome: {expected[0]}." in (tmp_path / "page.html").read_text()


def test_an_experiment():
    experiment = load_experiment(EXPERIMENT)
    worlds = [variant.scenario.world(10) for variant in experiment.variants]
    assert [(len(w.layout.traps), w.rules) for w in worlds] == [
        (0, {"coins": 1}),
        (3, {"coins": 1}),
    ]
    assert [player.name for player in experiment.players] == ["cautious", "bold"]
    assert (list(experiment.seeds), experiment.settings.limits.seconds) == ([10, 11], 5)
    assert experiment.variants[0].scenario.max_steps == 500


def test_a_finished_results_folder(tmp_path):
    out = copy_results(tmp_path)
    summary = pywumpus.experiment(EXPERIMENT, out)
    cautious = summary["all"]["agents"][0]
    assert (summary["games"], cautious["outcomes"]) == (8, {"home": 4})
    assert cautious["measures"]["score"]["mean"] == 0.75
    assert cautious["measures"]["steps"]["mean"] == (68 + 31 + 16 + 2) / 4
    assert pywumpus.load_scenario(out / "scenarios/portals-3.yaml").max_steps == 500


@pytest.mark.filterwarnings("ignore:the first 7 games were played with other versions")
def test_an_unfinished_results_folder_is_resumed(tmp_path):
    out, told = copy_results(tmp_path), []
    kept = (out / "results.csv").read_text().splitlines(keepends=True)[:8]
    (out / "results.csv").unlink()
    (out / "results.csv.partial").write_text("".join(kept) + "8,wump")
    (out / "timings.csv").rename(out / "timings.csv.partial")
    pywumpus.experiment(EXPERIMENT, out, jobs=1, progress=lambda done, _: told.append(done))
    *earlier, last = (out / "results.csv").read_text().splitlines(keepends=True)
    assert (told, earlier) == ([7, 8], kept)
    assert last.startswith("8,wumpus2,portals-3,3,11,bold,")
