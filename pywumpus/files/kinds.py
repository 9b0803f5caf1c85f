"""Telling our YAML files apart, so that one given to the wrong command is named for what it is."""

from pywumpus.core.document import Document
from pywumpus.core.game import Game

SCENARIO, HISTORY, EXPERIMENT = "a scenario", "a history", "an experiment"

_USES = {
    SCENARIO: "Play it with 'pywumpus run'; '--trace FILE' then records its history.",
    HISTORY: "Try 'pywumpus reason'.",
    EXPERIMENT: "Try 'pywumpus experiment'.",
}


def kind_of(document: Document, game: Game) -> str | None:
    """Return what the keys show a file to be, or None if they would suit more than one kind."""
    keys, recipe = document.data.keys(), document.data.get("generate")
    has_map, has_recipe = (key in keys or document.misspelling(key) for key in ("map", "generate"))
    if has_map:
        return SCENARIO
    if keys & {"start", "steps"} and not has_recipe:
        return HISTORY
    values = recipe.values() if isinstance(recipe, dict) else [recipe]
    is_swept = any(isinstance(value, list) for value in values)
    if is_swept or keys & {"agents", "seeds", "scenarios", "yardsticks", "limits"}:
        return EXPERIMENT
    return SCENARIO if keys & set(game.scenario_keys) - {"generate", "rules"} else None


def insist_on(wanted: str, document: Document, game: Game) -> None:
    kind = kind_of(document, game)
    if kind is None and wanted == HISTORY and "generate" in document.data:
        kind = SCENARIO
    if kind not in (None, wanted):
        raise document.error((), f"this is {kind}, not {wanted}", _USES[kind])
