"""What every game promises, tried on every bundled scenario of every game that is installed."""

import json

import pytest

import pywumpus
from pywumpus.engine.game import game_names
from pywumpus.files.scenarios import bundled_scenarios, others_scenarios
from pywumpus.outside.naming import begin

every_scenario = pytest.mark.parametrize("name", bundled_scenarios() | others_scenarios())


@pytest.mark.slow
@every_scenario
def test_a_trace_holds_all_that_is_needed_to_play_the_game_again(cli, tmp_path, name):
    path = tmp_path / "game.jsonl"
    report = json.loads(cli("run", name, "--json", "--trace", path).stdout)
    header, *steps, _ = map(json.loads, path.read_text().splitlines())
    assert [step["action"] for step in steps] == report["actions"]
    world = pywumpus.load_scenario(header["scenario"]).world()
    for step in steps:
        world.step(step["action"])
        assert [world.percept, world.state()] == [step["percept"], step["state"]]
    assert "ok" in cli("check", path).stdout


@pytest.mark.slow
@every_scenario
def test_an_agent_needs_nothing_but_the_protocol(cli, name):
    scenario = pywumpus.load_scenario(name)
    recorder = Recorder(scenario.game.agents[scenario.agent]())
    result = pywumpus.run(scenario, agent=recorder)
    requests = "\n".join(map(json.dumps, recorder.requests))
    replies = map(json.loads, cli("agent", scenario.agent, stdin=requests).stdout.splitlines())
    decided = [reply["action"] for reply in replies if reply != {}]
    assert [action for action in decided if action] == result.actions


@pytest.mark.parametrize("game", game_names())
def test_a_seed_decides_a_generated_game(cli, game):
    texts = [cli("generate", game, "--seed", seed).stdout for seed in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2].replace("seed: 2", "seed: 1")
    first, second = (pywumpus.run(pywumpus.generate(game, seed=1)) for _ in range(2))
    assert (first.actions, first.score) == (second.actions, second.score)


@pytest.mark.slow
@every_scenario
def test_the_step_limit_ends_a_game_only_if_it_would_go_on(name):
    length = len(pywumpus.run(name).actions)
    assert pywumpus.run(name, max_steps=length).outcome != "step-limit"
    if length:
        cut = pywumpus.run(name, max_steps=length - 1)
        assert (cut.outcome, len(cut.actions)) == ("step-limit", length - 1)


def test_an_endless_agent_meets_the_default_limit():
    class Spinner(pywumpus.Agent):
        start = observe = lambda *_: None
        decide = lambda _: "turnleft"  # noqa: E731

    match = begin(pywumpus.load_scenario("demo"), agent=Spinner())
    assert (match.result().outcome, len(match.actions)) == ("step-limit", match.world.step_limit)


class Recorder(pywumpus.Agent):
    """Passes calls on to an agent, and keeps them as requests."""

    def __init__(self, agent):
        self.agent, self.requests = agent, []

    def start(self, game, percept, rules, seed):
        request = {"op": "start", "game": game, "percept": percept, "rules": rules, "seed": seed}
        self.requests.append(request)
        self.agent.start(game, percept, rules, seed)

    def decide(self):
        self.requests.append({"op": "decide"})
        return self.agent.decide()

    def observe(self, action, percept):
        self.requests.append({"op": "observe", "action": action, "percept": percept})
        self.agent.observe(action, percept)
