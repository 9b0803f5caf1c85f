"""Playing and reasoning as `import pywumpus` offers them."""

import sys
from collections.abc import Mapping, Sequence
from inspect import isabstract
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pywumpus.core.agent import TRIES, TRY_NUMBER, Agent, Beliefs
from pywumpus.core.documents import Document, whole_number
from pywumpus.core.errors import InputError, quote
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.scene import Picture
from pywumpus.core.wording import name as cell_name
from pywumpus.engine.game import DEFAULT_GAME
from pywumpus.engine.referee import Match, Result
from pywumpus.engine.scenario import Scenario, read_script
from pywumpus.files.histories import History, load_history, read_history
from pywumpus.files.locate import DEMONSTRATION
from pywumpus.files.scenarios import load_scenario as load_scenario_file
from pywumpus.files.scenarios import read_scenario
from pywumpus.logic.added_rules import Added, open_added
from pywumpus.logic.reasoner import Clash, Explanation
from pywumpus.logic.solver import format_facts
from pywumpus.outside.agent import OutsideAgent, OutsideMatch
from pywumpus.outside.naming import make_agent

if TYPE_CHECKING:
    from pywumpus.logic.ask import Answer

Source = str | Path | Mapping[str, Any]  # A path, a bundled name, or what the file would hold.


def load_scenario(source: Source) -> Scenario:
    """Return a validated scenario, from a path, a bundled name or a mapping of its keys."""
    if isinstance(source, Mapping):
        return read_scenario("scenario", Document(dict(source)))
    return load_scenario_file(source)


def generate(game: str = DEFAULT_GAME, *, seed: int | None = None, **options: Any) -> Scenario:
    """Return the scenario of a random world. `options` are those of a `generate:` section."""
    whole_number("seed", seed)
    return read_scenario("generated", Document({"game": game, "seed": seed, "generate": options}))


def run(
    scenario: Scenario | Source = DEMONSTRATION,
    *,
    agent: str | Path | Agent | type[Agent] | None = None,
    seed: int | None = None,
    actions: str | Sequence[str] | None = None,
    max_steps: int | None = None,
    stop_at_score: int | None = None,
    added_rules: Added | None = None,
    tries: int | None = None,
) -> Result:
    """Play one game, by `agent` or along `actions`. What is left out, the scenario decides.

    `added_rules` are further rules for the reasoner: ASP text, a `.lp` file, or a list of them.
    After several `tries` at the world, the result is that of the last, with the mean score.
    """
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario)
    match = begin(
        scenario.adding(open_added(added_rules)),
        agent=agent,
        seed=seed,
        actions=actions,
        max_steps=max_steps,
        stop_at_score=stop_at_score,
        tries=tries,
    )
    try:
        return match.result()
    finally:
        if isinstance(match.agent, OutsideAgent) and match.agent is not agent:
            match.agent.close()


def reason(
    history: Source | Result, *, step: int | None = None, added_rules: Added | None = None
) -> Beliefs:
    """Return what is known and what is possible after a history or trace, or at one `step`."""
    return _history(history).adding(open_added(added_rules)).reasoner(step).full_beliefs()


def explain(
    history: Source | Result,
    cell: tuple[int, int] | None = None,
    *,
    step: int | None = None,
    added_rules: Added | None = None,
) -> Explanation:
    """Say why a cell is or is not safe; or, with or without a cell, why no world fits."""
    if cell is not None:
        if not isinstance(cell, tuple | list) or len(cell) != 2 or None in cell:
            raise InputError(f"{quote(cell)} is not a cell", "Give it as (x, y).")
        whole_number("x", cell[0])
        whole_number("y", cell[1])
    return explain_history(_history(history).adding(open_added(added_rules)), cell, step)[0]


def explain_history(
    history: History, cell: tuple[int, int] | None, step: int | None
) -> tuple[Explanation, Sequence[Picture]]:
    """Return the explanation, and a picture of each world in it."""
    with Document({}, history.source).blaming():
        explainer = history.game.explainer()
    try:
        reasoner = history.reasoner(step)
    except Clash as clash:
        summary = f"The history contradicts itself at step {clash.step}: no world fits it."
        return {
            "step": clash.step,
            "cell": None,
            "verdict": "contradiction",
            "summary": summary,
            **clash.citations,
            "worlds": [],
        }, []
    if cell is None:
        raise InputError("the history has no contradiction to explain", "Name a cell, such as 1,2.")
    x, y = cell
    if max(abs(x), abs(y)) > MAX_SIDE:
        raise InputError(f"{cell_name(cell)} is beyond any cave", f"Sides are at most {MAX_SIDE}.")
    return explainer(reasoner, (x, y))


def ask(
    history: Source | Result,
    query: str | None = None,
    *,
    assume: str | Sequence[str] = (),
    worlds: int = 0,
    step: int | None = None,
    added_rules: Added | None = None,
) -> "Answer":
    """Say whether a query, such as `pit(2,2), not pit(3,1)`, is known, possible or impossible."""
    whole_number("worlds", worlds, least=0)
    assumed = [assume] if isinstance(assume, str) else assume or ()
    loaded = _history(history).adding(open_added(added_rules))
    return ask_history(loaded, query, [each for each in assumed if each], worlds, step)[0]


def ask_history(
    history: History, query: str | None, assume: Sequence[str], worlds: int, step: int | None
) -> tuple["Answer", Sequence[Picture]]:
    from pywumpus.logic.ask import answer

    return answer(history.game.inquiry(history.reasoner(step)), query, assume, worlds)


def facts(history: Source | Result, *, step: int | None = None) -> str:
    """Return a history as ASP facts, one a line."""
    return format_facts(_history(history).facts(step))


def _history(source: Source | Result) -> History:
    if isinstance(source, Result):
        source = source.history()
    if isinstance(source, Mapping):
        return read_history(Document(dict(source)))
    return load_history(source)


def begin(
    scenario: Scenario,
    *,
    agent: str | Path | Agent | type[Agent] | None = None,
    seed: int | None = None,
    actions: str | Sequence[str] | None = None,
    max_steps: int | None = None,
    stop_at_score: int | None = None,
    tries: int | None = None,
) -> Match:
    """Set up what `run` plays, and play every try but the last.

    Naming an agent overrides the scenario's own script.
    """
    whole_number("seed", seed)
    whole_number("max_steps", max_steps, least=0)
    whole_number("stop_at_score", stop_at_score)
    whole_number("tries", tries, least=1)
    if tries is not None:
        try:
            scenario.with_rules({TRIES: 1})
        except InputError:
            raise InputError(f"tries do not apply to {scenario.game.name}", "Play once.") from None
        scenario = scenario.with_rules({TRIES: tries, TRY_NUMBER: None})
    script = scenario.script if agent is None else None
    if actions is not None:
        script = read_script(scenario.game, actions)
    if isinstance(agent, type) and issubclass(agent, Agent) and not isabstract(agent):
        agent = agent()
    if agent is None or isinstance(agent, str | Path):
        name = str(agent or scenario.agent)
        agent = make_agent(name, scenario.game)
        if isinstance(agent, OutsideAgent):
            agent.listener = _pass_on
    elif isinstance(agent, OutsideAgent):
        name = agent.name
    elif isinstance(agent, Agent):
        name = type(agent).__name__
    else:
        remedy = "Give a name, or a subclass of pywumpus.Agent or an instance of one."
        raise InputError(f"{quote(agent)} is not an agent", remedy)
    name = name if script is None else "script"  # The agent only watches, so it gets no credit.
    referee = OutsideMatch if isinstance(agent, OutsideAgent) else Match
    match = referee(scenario, agent, name, seed=seed, script=script, max_steps=max_steps)
    match.stop_at_score = stop_at_score
    match.play_earlier_tries()
    return match


def _pass_on(printed: bytes) -> None:
    """Show what an outside agent prints, apart from our results."""
    sys.stderr.write(printed.decode(errors="replace"))
