"""How large an input may be. Each limit is far above real use, and quick to find exceeded."""

from pywumpus.core.errors import InputError

MIB = 2**20

MAX_FILE_BYTES = 64 * MIB  # Which only a trace may reach.
MAX_TEXT_CHARACTERS = 8 * MIB  # In any other file.
MAX_TEXT_LINES = 500_000
MAX_DEPTH = 20  # In YAML and in JSON.
MAX_YAML_VALUES = 500_000
MAX_ALIASED_CHARACTERS = 1_000_000
MAX_HISTORY_STEPS = 100_000
MAX_TRACE_STEPS = 200_000
MAX_TRACE_LINE_CHARACTERS = 4 * MIB  # The first line holds the map.
MAX_REQUEST_BYTES = MIB
MAX_ADDED_CHARACTERS = 250_000  # Of rules for the reasoner, which a request must carry.
MAX_SIDE = 1000  # Of a cave or a maze, in cells.


def refuse_long_text(text: str, source: str) -> None:
    """Call this before parsing, which takes far more time and memory than the text does."""
    remedy = "Check that it is the right file, or split it."
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"is larger than {MAX_TEXT_CHARACTERS // MIB} MiB", remedy, source=source)
    if text.count("\n") > MAX_TEXT_LINES:
        raise InputError(f"has over {MAX_TEXT_LINES:,} lines", remedy, source=source)
