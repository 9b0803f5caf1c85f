"""`pywumpus run` and `best`."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pywumpus.cli.options import (
    AsJson,
    Handout,
    RuleSettings,
    ScenarioArgument,
    Seed,
    WithFiles,
    memory_limit_option,
    time_limit_option,
    vary,
)
from pywumpus.cli.play import Html, tell_progress
from pywumpus.core.errors import CheckFailed, InputError

if TYPE_CHECKING:
    from pywumpus.engine.referee import Match
    from pywumpus.engine.scenario import Scenario


# `pywumpus run`.


def run(
    scenario: Annotated[
        str | None,
        typer.Argument(
            metavar="SCENARIO",
            help="A scenario file, or a name from 'pywumpus list'. By default 'demo'; "
            "or for an agent file of another course, a random world of that course.",
        ),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Who plays: a built-in name, FILE.py, MODULE:Class, FILE.pl or 'cmd:COMMAND'.",
        ),
    ] = None,
    seed: Seed = None,
    actions: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="Follow these actions, such as 'moveforward, turnleft; shoot'. "
            "A ';' starts a new sequence in the printout.",
        ),
    ] = None,
    rule: RuleSettings = None,
    handout: Handout = False,
    time_limit: Annotated[
        float | None, time_limit_option("End the search for a plan after this long (beebot).")
    ] = None,
    memory_limit: Annotated[
        int | None, memory_limit_option("End it when it holds this much memory (beebot).")
    ] = None,
    max_steps: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="End the game after N actions.")
    ] = None,
    stop_at_score: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="End it once the score has risen to N, or fallen to a negative N."
        ),
    ] = None,
    tries: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="Give the agent N tries at the world (textbook). "
            "The last is shown and recorded, and the score is their mean.",
        ),
    ] = None,
    steps: Annotated[bool, typer.Option("--steps", help="Show the maps after every step.")] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Give a short reason for each decision.")
    ] = False,
    printout: Annotated[
        bool, typer.Option("--printout", help="Print the game as its course does instead.")
    ] = False,
    as_json: AsJson = False,
    trace: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also record the game, as JSON Lines.")
    ] = None,
    html: Html = None,
    with_files: WithFiles = None,
) -> None:
    """Play one game and show how it went.

    The agent's map is turned to line up with the true one, but keeps the agent's own coordinates,
    which the reasons use too. --agent overrides a scenario's 'actions'. --json gives game,
    scenario, agent, seed, outcome, score (cost in BeeBot), steps, the game's own figures, reason
    and actions; with --explain, also reasons.
    """
    from pywumpus.files.scenarios import load_scenario
    from pywumpus.logic.added_rules import open_added
    from pywumpus.outside.naming import agent_sources, begin

    if steps + printout + as_json > 1:
        raise InputError("--steps, --printout and --json are different outputs", "Choose one.")
    if explain and printout:
        raise InputError("the printout has no place for reasons", "Leave out --explain.")
    loaded = _default_scenario(agent or "") if scenario is None else load_scenario(scenario)
    loaded = vary(loaded, rule, handout).adding(open_added(with_files))
    match = begin(
        loaded,
        agent=agent,
        seed=seed,
        actions=actions,
        max_steps=max_steps,
        stop_at_score=stop_at_score,
        tries=tries,
    )
    match.agent.explaining = explain
    _supervise_search(match, time_limit, memory_limit)
    inputs = [
        loaded.document.source,
        *agent_sources(agent or loaded.agent),
        *map(str, with_files or ()),
    ]
    with _recording(match, trace, html, inputs):
        _show(match, steps, printout, as_json)
    unplayed = sum(map(len, match.script or ())) - len(match.actions)
    if unplayed > 0:
        typer.echo(f"warning: the game ended with {unplayed} scripted action(s) left", err=True)
    if match.searcher and match.searcher.failure:
        raise typer.Exit(CheckFailed.exit_status)


def _default_scenario(agent: str) -> "Scenario":
    """Return the demonstration; or for a file of another course, a random world of that course."""
    from pywumpus.engine.game import DEFAULT_GAME
    from pywumpus.files.scenarios import DEMONSTRATION, load_scenario, random_scenario
    from pywumpus.outside.naming import agent_file, course_game

    game, file = course_game(agent), agent_file(agent)
    if not (game and file) or game.name == DEFAULT_GAME:
        return load_scenario(DEMONSTRATION)
    scenario, rules = random_scenario(game.name, seed=0), game.course_rules(file)
    return scenario.with_rules(rules) if rules else scenario


@contextmanager
def _recording(
    match: "Match", trace: Path | None, html: Path | None, inputs: list[str]
) -> Iterator[None]:
    from pywumpus.core.text import write_whole
    from pywumpus.files.traces import TraceWriter

    with ExitStack() as stack:
        if html:
            from pywumpus.view.page import recording_page

            stack.enter_context(recording_page(match, html, trace, inputs, tell_progress))
        writer = trace and TraceWriter(match, stack.enter_context(write_whole(trace, inputs)))
        try:
            yield
        except (BrokenPipeError, SystemExit):  # The second is Rich's word for the first.
            if not (trace or html):
                raise
            # The reader has left, as `head` does, but the files are still wanted.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if writer:
            writer.finish()
    if writer and not writer.is_readable:
        typer.echo(f"warning: {trace} is whole, but too long for pywumpus to read back", err=True)


def _supervise_search(match: "Match", seconds: float | None, megabytes: int | None) -> None:
    if match.searcher:
        match.searcher.limit(seconds, megabytes)
        match.searcher.progress = lambda line: typer.echo(line, err=True)
    elif seconds or megabytes:
        flag = "--time-limit" if seconds else "--memory-limit"
        player = "a script" if match.script is not None else f"agent {match.agent_name}"
        cause = f"{flag} does not apply: {player} of {match.game.name} searches for no plan"
        raise InputError(cause, "Leave it out.")


def _show(match: "Match", steps: bool, printout: bool, as_json: bool) -> None:
    if as_json and match.agent.explaining:
        reasons = [{"step": step.number, "reason": step.reason} for step in match if step.reason]
        typer.echo(json.dumps(match.timed_report() | {"reasons": reasons}))
    elif as_json:
        typer.echo(json.dumps(match.timed_report()))
    elif printout:
        for line in match.printout():
            typer.echo(line)
    else:
        from pywumpus.cli.screen import Screen, tell_briefly, tell_every_step

        (tell_every_step if steps else tell_briefly)(match, Screen())


# `pywumpus best`.


def best(
    scenario: ScenarioArgument,
    seed: Seed = None,
    rule: RuleSettings = None,
    time_limit: Annotated[float, time_limit_option("Then give the best found so far.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Find the best score with the map in hand.

    It is a yardstick for agents, which see less. The result says whether it is proved the best.
    """
    from pywumpus.cli.screen import Screen
    from pywumpus.core.wording import plain
    from pywumpus.files.scenarios import load_scenario

    loaded = vary(load_scenario(scenario), rule)
    game, seed = loaded.game, loaded.seed if seed is None else seed
    best_score = game.require(game.best_score, "'best'", "Try 'pywumpus run'.")
    found = best_score(loaded.world(seed), time_limit)
    if as_json:
        about = {"game": game.name, "scenario": loaded.name, "seed": seed}
        result = {game.score_name: found.score, "proved": found.proved, "actions": found.actions}
        typer.echo(json.dumps(about | result))
        return
    screen = Screen()
    seeded = "" if seed is None else f", seed {seed}"
    screen.say(f"{game.title}: {loaded.name} (with the map in hand{seeded})", style="bold")
    screen.say()
    unproved = f"no: there may be a better one than {time_limit:g} s found; raise --time-limit"
    screen.table(
        [
            (f"best {game.score_name}", plain(found.score)),
            ("proved", "yes" if found.proved else unproved),
            ("actions", ", ".join(found.actions) or "none"),
        ]
    )
