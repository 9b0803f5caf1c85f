"""The Gymnasium environments."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import pywumpus
import pywumpus.environments
from pywumpus.engine.game import OURS

IDS = {s.kwargs["game"]: s.id for s in gymnasium.registry.values() if s.namespace == "pywumpus"}
CAVES = ["wumpus2", "gun-cave", "textbook", "custom"]


def make(game, **options):
    return gymnasium.make(IDS[game], **options).unwrapped


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("game", "options"), [(g, {}) for g in OURS] + [(g, {"knowledge": True}) for g in CAVES]
)
def test_each_passes_gymnasiums_checks(game, options):
    check_env(make(game, **options))


@pytest.mark.parametrize("game", OURS)
def test_an_agents_game_earns_its_score_as_reward(game):
    result = pywumpus.run(pywumpus.generate(game), seed=4)
    env = make(game, render_mode="ansi")
    observation, _ = env.reset(seed=4)
    total, terminated = 0, False
    for action in [*result.actions, "stop"]:
        if action.startswith("move "):
            x, y = map(int, action.split()[1:])
            ways = {(0, -1): "north", (0, 1): "south", (-1, 0): "west", (1, 0): "east"}
            action = f"move {ways[x - observation[0], y - observation[1]]}"
        if not terminated:
            observation, reward, terminated, truncated, info = env.step(
                env.action_names.index(action)
            )
            assert observation in env.observation_space
            assert not truncated
            total += reward
    assert (terminated, info["outcome"]) == (True, result.outcome)
    assert total == pytest.approx(-result.score if game == "beebot" else result.score)
    assert env.render().count("\n") > 4


def test_the_step_limit_truncates_and_does_not_terminate():
    env = make("wumpus2", max_steps=2)
    env.reset(seed=0)
    assert [env.step(1)[2:4] for _ in range(2)] == [(False, False), (False, True)]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(1)


@pytest.mark.parametrize(
    ("game", "maps", "keys", "options"),
    [
        (
            "wumpus2",
            (["#####", "#>..#", "#####"], ["#######", "#>..OW#", "#######"]),
            {},
            {"knowledge": True},
        ),
        ("money-maze", (["E5#", "0##"], ["E5#99", "0#777", "#####"]), {"keep_money": True}, {}),
    ],
)
def test_worlds_that_feel_alike_look_alike(game, maps, keys, options):
    envs = [make(game, scenario={"game": game, "map": rows, **keys}, **options) for rows in maps]
    assert envs[0].observation_space == envs[1].observation_space
    assert envs[0].action_space == envs[1].action_space
    first, second = ([env.reset(seed=1)[0], env.step(0)[0]] for env in envs)
    assert np.array_equal(first, second)
    assert not np.array_equal(*first)


def test_knowledge_is_seen_from_the_agent():
    scenario = {"game": "wumpus2", "map": ["######", "#....#", "#^.W.#", "######"]}
    env = make("wumpus2", scenario=scenario, knowledge=True, radius=1)
    env.reset(seed=0)
    env.step(env.action_names.index("turnright"))
    observation, *_, info = env.step(0)
    visited, _, _, wumpus, _, _ = observation[7:-2].reshape(6, 3, 3).tolist()
    assert visited == [[0, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert wumpus == [[0, 0.5, 0], [0.5, 0, 0.5], [0, 0, 0]]
    assert observation[-2:].tolist() == [0, -1]
    assert info["action_mask"].tolist() == [0, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("game", CAVES)
def test_masked_random_play_meets_no_hazard_and_unmasked_play_does(game):
    env, deaths = make(game, knowledge=True, max_steps=40), {}
    env.action_space.seed(0)
    wandering = np.array([name.startswith(("move", "turn")) for name in env.action_names], np.int8)
    for masked in (True, False):
        deaths[masked] = 0
        for seed in range(25):
            (_, info), ended = env.reset(seed=seed), False
            while not ended:
                mask = wandering * info["action_mask"] if masked else wandering
                observation, _, terminated, truncated, info = env.step(
                    env.action_space.sample(mask)
                )
                ended = terminated or truncated
                deaths[masked] += terminated or (game == "wumpus2" and observation[0])
    assert deaths[True] == 0 < deaths[False]


def test_an_invalid_beebot_action_changes_nothing_and_costs_the_most():
    env = make("beebot")
    observation, info = env.reset(seed=0)
    while info["action_mask"][0]:
        observation, *_, info = env.step(0)
    after, reward, *_ = env.step(0)
    assert (reward, after.tolist()) == (-1.8, observation.tolist())


def test_a_scenario_that_does_not_fit_is_refused():
    with pytest.raises(pywumpus.InputError, match="Pass side=46"):
        make("money-maze", scenario="maze-large")
    with pytest.raises(pywumpus.InputError, match="is a wumpus2 scenario"):
        make("beebot", scenario="demo")


def test_a_game_without_masks_does_not_offer_them():
    assert not hasattr(gymnasium.make("pywumpus/MoneyMaze-v0").unwrapped, "action_masks")


@pytest.mark.parametrize("name", IDS.values())
def test_frames_keep_one_size_and_follow_the_game(name):
    env, twin = (gymnasium.make(name, render_mode="rgb_array") for _ in range(2))
    env.reset(seed=1)
    twin.reset(seed=2)
    frames = [env.render()]
    for action in range(env.action_space.n):
        if any(env.step(action)[2:4]):
            break
        frames.append(env.render())
    assert {(f.shape, f.dtype.name) for f in frames} == {(twin.render().shape, "uint8")}
    assert frames[0].shape[2] == 3
    assert len({frame.tobytes() for frame in [*frames, twin.render()]}) > 1


@pytest.mark.slow
def test_a_video_is_recorded(tmp_path):
    env = gymnasium.make("pywumpus/Textbook-v0", render_mode="rgb_array")
    with gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos")) as recorded:
        recorded.reset(seed=0)
        recorded.step(1)
    (video,) = tmp_path.glob("videos/*.mp4")
    assert video.stat().st_size > 1000


def test_only_video_frames_need_pillow():
    code = (
        "import sys; sys.modules['PIL'] = None; import pywumpus.environments as e; "
        "e.GameEnv('textbook').reset(); print('played'); "
        "e.GameEnv('textbook', render_mode='rgb_array')"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "played\n"
    assert "render_mode='rgb_array'" in result.stderr.splitlines()[-1]
