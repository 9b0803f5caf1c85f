"""Arguments and options that several commands share, so that they agree."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pywumpus.core.errors import InputError, quote

if TYPE_CHECKING:
    from pywumpus.engine.scenario import Scenario

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object instead.")]
HistoryArgument = Annotated[
    str, typer.Argument(metavar="HISTORY", help="A history or trace file, or a bundled history.")
]
AtStep = Annotated[
    int | None,
    typer.Option("--step", metavar="N", help="Stop after step N; 0 is the first percept."),
]
RuleSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--rule", metavar="KEY=VALUE", help="Set one of the scenario's rules. Repeatable."
    ),
]
WithFiles = Annotated[
    list[Path] | None,
    typer.Option("--with", metavar="FILE.lp", help="Give the reasoner further rules. Repeatable."),
]
Handout = Annotated[
    bool, typer.Option("--handout", help="Follow the course's handout, not its program (beebot).")
]
ScenarioArgument = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A scenario file, or a name from 'pywumpus list'.")
]
Seed = Annotated[
    int | None, typer.Option(metavar="N", help="Seed for all chance, in place of the scenario's.")
]


def time_limit_option(help_text: str) -> Any:
    return typer.Option(metavar="SECONDS", help=help_text, callback=_check_time_limit)


def memory_limit_option(help_text: str) -> Any:
    return typer.Option(metavar="MB", min=1, help=help_text)


def _check_time_limit(seconds: float | None) -> float | None:
    if seconds is not None and not seconds > 0:
        raise typer.BadParameter(f"{seconds:g} is not a number of seconds above 0.")
    return seconds


def vary(scenario: "Scenario", rule: list[str] | None, handout: bool = False) -> "Scenario":
    """Return the scenario under the rules that `--rule` and `--handout` ask for."""
    if rule:
        scenario = scenario.with_rules(read_settings(rule))
    try:
        return scenario.with_rules({"handout": True}) if handout else scenario
    except InputError:
        cause = f"--handout does not apply to {scenario.game.name}"
        raise InputError(cause, "Leave it out.") from None


def read_settings(settings: list[str] | None, flag: str = "--rule") -> dict[str, object]:
    """Read KEY=VALUE options as the lines 'KEY: VALUE' of a file would be."""
    from pywumpus.core.yaml import parse_yaml

    values: dict[str, object] = {}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not (key and equals and value):
            raise InputError(f"{quote(setting)} is not a setting", "Write it as KEY=VALUE.")
        values |= parse_yaml(f"{key}: {value}", flag).data
    return values
