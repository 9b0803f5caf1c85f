"""The course's printout and calls."""

import pytest

import pywumpus
from pywumpus.money_maze import beam, draw_maze, exit, maze, move, my_state, read_maze, sense


def test_the_dead_end_agent_reproduces_the_courses_transcript(cli, shared):
    folder = shared / "money-maze"
    printed = cli("run", folder / "sample.txt", "--agent", "dead-end", "--printout").stdout
    assert printed == (folder / "transcript.txt").read_text()


def test_maze_plays_and_prints_a_whole_game(cli, capsys):
    assert maze("maze-sample", agent="dead-end").score == 19
    assert capsys.readouterr().out.endswith("Back at the entrance with $19\n")
    assert maze("maze-sample", 3) == pywumpus.run("maze-sample", seed=3)
    assert capsys.readouterr().out == cli("run", "maze-sample", "--seed", 3, "--printout").stdout


def test_the_printout_shows_failures_and_an_unfinished_game(cli):
    printed = cli("run", "maze-sample", "--printout", "--actions", "move 1 0, sense, beam 3 0")
    assert [line for line in printed.stdout.splitlines() if "$" in line] == [
        "Current state: 0,0 $0",
        "Current state: 1,0 $4",
        "Current state: 1,0 $-1",
        "Unfinished, at 1,0 $-1",
    ]


def test_a_drawing_loads_again_even_past_ten_rows(capsys, write):
    game = read_maze("maze-large")
    draw_maze(game)
    assert read_maze(write(capsys.readouterr().out)).dealt == game.dealt


def test_a_game_by_the_courses_calls(capsys):
    game = read_maze("maze-sample")
    assert my_state(game) == (0, 0, 0)
    assert move(game, 1, 0)
    north, south, west, east = sense(game)
    assert (north, south, west) == ([], [], [(0, 0, "entrance")])
    assert east in ([(2, 0, 9)], [(2, 0, 0)])
    assert [move(game, 1, 1), beam(game, 3, 0), exit(game)] == [False] * 3
    assert beam(game, 13, 1)
    assert my_state(game) == (13, 1, 6 + 8 - 2 - 1 - 2 - 4 - 4)
    draw_maze(game)
    assert capsys.readouterr().out.splitlines()[2:4] == [
        "0| E - 9WW 8 5 6WW 0 7 5 5WW 0|",
        "1| 0WW 0 6 5WW 0 6 0WWWW 9WW*-|",
    ]
    assert [beam(game, 0, 0), exit(game)] == [True, True]
    with pytest.raises(pywumpus.InputError, match="the game is over"):
        exit(game)


def test_another_game_is_not_a_maze():
    with pytest.raises(pywumpus.InputError, match="not a maze"):
        read_maze("demo")


def test_a_maze_of_one_row_replays_from_its_trace(cli, write, tmp_path):
    trace = tmp_path / "game.jsonl"
    played = cli("run", write("game: money-maze\nmap: |\n  E58\n"), "--trace", trace, "--json")
    assert '"money_taken": 13' in played.stdout
    assert ": ok" in cli("check", trace).stdout
