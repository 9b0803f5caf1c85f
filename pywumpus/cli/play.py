"""`pywumpus replay` and `play`."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pywumpus.cli.options import Handout, RuleSettings, ScenarioArgument, Seed, vary
from pywumpus.core.errors import InputError, import_extra

if TYPE_CHECKING:
    from pywumpus.cli.screen import Screen
    from pywumpus.core.scene import Picture
    from pywumpus.engine.priors import Review
    from pywumpus.files.traces import Trace
    from pywumpus.view.replay import Rerun
    from pywumpus.view.session import Session
    from pywumpus.view.terminal import Terminal


# `pywumpus replay`.

Html = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the game as one self-contained web page.")
]

_SECONDS_A_STEP = 0.3
_LEGEND_ROWS = 3
_KEYS = {"d/right": "next", "a/left": "back", "space": "play", "home": "first", "end": "last"}


def replay(
    trace: Annotated[Path, typer.Argument(metavar="TRACE", help="A file from 'run --trace'.")],
    html: Html = None,
    svg: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one step as a picture.")
    ] = None,
    step: Annotated[
        int | None,
        typer.Option(metavar="N", help="The step to show; by default 0, or for --svg the last."),
    ] = None,
    regret: Annotated[
        bool, typer.Option("--regret", help="Only list the decisions that gave points away.")
    ] = False,
) -> None:
    """Step through a recorded game, or write it as a web page.

    In a textbook cave of up to 16 rooms, each decision is held against the best play.
    """
    from pywumpus.cli.screen import Screen, tell_every_step
    from pywumpus.files.traces import load_trace
    from pywumpus.view.replay import Rerun, review, why_beliefs_are_withheld
    from pywumpus.view.terminal import full_screen, is_interactive

    loaded = load_trace(trace)
    last = len(loaded.steps)
    if step is not None and not 0 <= step <= last:
        remedy = f"Choose a step from 0 to {last}."
        raise InputError(f"there is no step {step}", remedy, source=loaded.source)
    if step is not None and html and not svg:
        raise InputError("--step does not apply to a page, which has every step", "Leave it out.")
    Rerun(loaded).result()  # A damaged trace is refused before any of it is shown.
    if regret:
        if html or svg or step is not None:
            raise InputError("--regret lists a whole game, as text", "Give it alone.")
        loaded.game.critic_of(loaded.scenario().world())  # It says why there can be no list.
    if html or svg:
        _write(loaded, html, svg, last if step is None else step)
        return
    screen, judged = Screen(), review(loaded)
    if regret:
        _list_mistakes(screen, judged)
        return
    withheld = why_beliefs_are_withheld(loaded)
    if is_interactive():
        with full_screen() as terminal:
            _browse(terminal, Rerun(loaded, withheld), step or 0, judged)
        _list_mistakes(screen, judged)
    elif step is None:
        tell_every_step(Rerun(loaded, withheld), screen)
        if withheld:
            screen.say()
            screen.say(withheld)
        _list_mistakes(screen, judged, "")
    else:
        rerun = _advance(Rerun(loaded, withheld), step)
        screen.table(_story(rerun, judged))
        screen.pictures(rerun.follower.pictures(rerun.world, is_revealed=True))


def tell_progress(line: str) -> None:
    typer.echo(line, err=True)


def show_frame(
    terminal: "Terminal",
    title: str,
    pictures: Sequence["Picture"],
    story: Sequence[tuple[str, str]],
    menus: Sequence[Mapping[str, str]],
) -> None:
    """Fill the terminal: the pictures get the room that the words leave."""
    from pywumpus.cli.screen import Screen
    from pywumpus.view.terminal import fit

    columns, rows = terminal.size
    lines = ["  ".join(f"{key.upper()} {word}" for key, word in menu.items()) for menu in menus]
    words = sum(1 + len(text) // max(1, columns - 12) for _, text in story)
    words += sum(1 + len(line) // (columns + 1) for line in lines)
    terminal.clear()
    screen = Screen()
    screen.say(title, style="bold")
    screen.pictures(fit(pictures, columns, rows - words - _LEGEND_ROWS - 4))
    screen.say()
    screen.table(story)
    for line in lines:
        screen.say(line, style="cyan")


def _list_mistakes(screen: "Screen", judged: "Review | None", *before: str) -> None:
    for line in (*before, judged.summary(), *judged.costly().values()) if judged else ():
        screen.say(line)


def _write(trace: "Trace", html: Path | None, svg: Path | None, step: int) -> None:
    from pywumpus.core.text import write_whole
    from pywumpus.view.page import refuse_same_file, sheet_at, still, web_page
    from pywumpus.view.replay import make_timeline

    refuse_same_file(html, svg)
    with ExitStack() as stack:
        page, picture = (
            stack.enter_context(write_whole(path, inputs=[trace.source])) if path else None
            for path in (html, svg)
        )
        timeline = make_timeline(trace, tell_progress)
        if page:
            page.write(web_page(timeline))
        if picture:
            picture.write(still(sheet_at(timeline, step)))


def _browse(terminal: "Terminal", rerun: "Rerun", step: int, judged: "Review | None") -> None:
    from pywumpus.view.replay import Rerun
    from pywumpus.view.terminal import END_OF_INPUT

    trace, withheld = rerun.trace, rerun.follower.why_no_beliefs
    last = len(trace.steps)
    is_playing, is_revealed = False, True
    title = f"{trace.game.title}: {rerun.scenario.name} ({trace.agent})"
    while True:
        rerun = _advance(Rerun(trace, withheld) if step < len(rerun.actions) else rerun, step)
        pictures = rerun.follower.pictures(rerun.world, is_revealed)
        story = _story(rerun, judged)
        show_frame(terminal, title, pictures, story, [_KEYS | {"v": "world", "q": "quit"}])
        key = terminal.key(_SECONDS_A_STEP if is_playing else None)
        if key in ("q", END_OF_INPUT):
            return
        strides = {None: 1, "d": 1, "right": 1, "a": -1, "left": -1, "home": -last, "end": last}
        step = max(0, min(last, step + strides.get(key, 0)))
        is_playing = step < last and (not is_playing if key == " " else key is None)
        is_revealed ^= key == "v"


def _advance(rerun: "Rerun", step: int) -> "Rerun":
    list(islice(rerun, step - len(rerun.actions)))
    return rerun


def _story(rerun: "Rerun", judged: "Review | None") -> list[tuple[str, str]]:
    trace, world, step = rerun.trace, rerun.world, len(rerun.actions)
    story = {
        "step": f"{step} of {len(trace.steps)}, {trace.game.score_name} {world.score}",
        "action": f"{rerun.actions[-1]}. {world.event}".removesuffix(". ") if step else "",
        "regret": judged.at(step, len(trace.steps)) if judged else "",
        "percept": trace.game.describe_percept(world.percept),
        "note": rerun.follower.why_no_beliefs,
    }
    if step < len(trace.steps):
        reasons = (earlier.record.get("reason") for earlier in reversed(trace.steps[: step + 1]))
        story |= {"next": trace.steps[step].action, "why": str(next(filter(None, reasons), ""))}
    else:
        story |= {"outcome": str(trace.outcome), "why": str(trace.result.get("reason", ""))}
    return [(label, text) for label, text in story.items() if text]


# `pywumpus play`.

_STDIN = "standard input"


def play(
    scenario: ScenarioArgument = "demo",
    seed: Seed = None,
    rule: RuleSettings = None,
    handout: Handout = False,
    reveal: Annotated[bool, typer.Option("--reveal", help="Start with the world shown.")] = False,
    gui: Annotated[bool, typer.Option("--gui", help="Play in a window (beebot).")] = False,
    trace: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the game as a trace when you leave.")
    ] = None,
) -> None:
    """Play a game yourself, by keys or from a pipe.

    The keys are on the screen, and the arrows stand for W, A, S and D. From a pipe, give an action
    or one of undo, hint, reveal, save, restart and quit on each line. Blank lines and '#' comments
    are skipped. An unknown word is an error; an action that the game refuses gives a warning.
    """
    from pywumpus.cli.screen import Screen
    from pywumpus.core.text import write_whole
    from pywumpus.files.scenarios import load_scenario
    from pywumpus.view.session import Session
    from pywumpus.view.terminal import full_screen, is_interactive

    loaded = vary(load_scenario(scenario), rule, handout)
    session, screen = Session(loaded, seed), Screen()
    session.is_revealed = reveal
    with ExitStack() as stack:
        # Opened first, so that nobody plays a game that cannot be saved.
        file = stack.enter_context(write_whole(trace, [loaded.document.source])) if trace else None
        if gui:
            _play_in_window(session)
        elif is_interactive():
            with full_screen() as terminal:
                _play_by_keys(terminal, session)
        else:
            _play_by_lines(screen, session)
        if file:
            session.write_trace(file)
    result = session.recital().result()
    screen.pictures(session.pictures())
    screen.say()
    score = loaded.game.score_name, str(result.score)
    screen.table([("outcome", result.outcome), score, ("steps", str(len(result.actions)))])


def _play_in_window(session: "Session") -> None:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    session.game.require(session.game.painter, "--gui")
    import_extra("pygame", "gui", "--gui")
    from pywumpus.view.window import play_in_window

    play_in_window(session)


def _play_by_keys(terminal: "Terminal", session: "Session") -> None:
    from pywumpus.view.session import QUIT, keys_of, obey
    from pywumpus.view.terminal import END_OF_INPUT

    keys, message = keys_of(session.game), ""
    while True:
        _show(terminal, session, message)
        key = str(terminal.key())
        word = QUIT if key == END_OF_INPUT else keys.word(key)
        if word == QUIT:
            return
        if word == "hint":
            _show(terminal, session, "Thinking...")
        if word and (question := session.game.question(word)):
            answer = _ask(terminal, session, f"{question} (Enter goes, Esc cancels): ")
            message = obey(session, f"{word} {answer}") if answer else ""
        elif word:
            message = obey(session, word)


def _show(terminal: "Terminal", session: "Session", message: str) -> None:
    from pywumpus.view.session import keys_of

    percept = session.game.describe_percept(session.match.world.percept)
    story = [("now", session.status), ("percept", percept), ("", message)]
    show_frame(terminal, session.title, session.pictures(), story, keys_of(session.game))


def _ask(terminal: "Terminal", session: "Session", question: str) -> str:
    from pywumpus.view.terminal import END_OF_INPUT

    answer = ""
    while True:
        _show(terminal, session, f"{question}{answer}_")
        key = str(terminal.key())
        if key in ("\n", "\r"):
            return answer
        if key in ("\x1b", END_OF_INPUT):
            return ""
        if key in ("\x7f", "\b"):
            answer = answer[:-1]
        elif len(key) == 1 and key.isprintable():
            answer += key


def _play_by_lines(screen: "Screen", session: "Session") -> None:
    from pywumpus.view.session import COMMANDS, QUIT

    def tell(label: str, news: str) -> None:
        percept = session.game.describe_percept(session.match.world.percept)
        screen.say(f"{session.status}; senses {percept}. {news}", label=f"{label}: ")

    screen.say(session.title, style="bold")
    tell("start", "")
    for number, word in _lines():
        if word == QUIT:
            break
        if word in COMMANDS:
            screen.say(COMMANDS[word](session), label=f"{word}: ")
            if word == "reveal":
                screen.pictures(session.pictures())
            continue
        try:
            action = session.game.read_action(word)
        except InputError as error:
            error.locate(_STDIN, number)
            raise
        try:
            tell(action, session.act(action))
        except InputError as error:  # As at the keyboard, a refused action changes nothing.
            typer.echo(f"warning: {_STDIN}:{number}: {error.cause}", err=True)
    screen.say()


def _lines() -> Iterator[tuple[int, str]]:
    """Yield each line that is neither blank nor a comment, as soon as it arrives."""
    try:
        for number, line in enumerate(sys.stdin, 1):
            if word := line.partition("#")[0].strip().lower():
                yield number, word
    except UnicodeDecodeError:
        raise InputError("is not text", "Send one action a line.", source=_STDIN) from None
