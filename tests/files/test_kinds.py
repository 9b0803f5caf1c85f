"""A file given to the wrong command is named for what it is, and the right one takes it."""

import pytest

FILES = {
    "map: [E5]": "a scenario",
    "start: {square: [0, 0], money: 0}": "a history",
    "seeds: 2": "an experiment",
    "agents: greedy, earner": "an experiment",
    "generate: {width: [4, 5], height: 4}": "an experiment",
}
COMMANDS = {"a scenario": "run", "a history": "reason", "an experiment": "experiment"}


@pytest.mark.parametrize(("keys", "kind"), FILES.items())
def test_each_kind_is_recognised(cli, write, keys, kind):
    path = write("game: money-maze\n" + keys)
    assert f"money-maze {kind.split()[1]}" in cli("check", path).stdout
    for wanted in COMMANDS.keys() - {kind}:
        assert f"this is {kind}, not {wanted}" in cli(COMMANDS[wanted], path, status=2).stderr


def test_a_bundled_history_is_no_trace(cli):
    assert "cornered: is not a trace" in cli("replay", "cornered", status=2).stderr
