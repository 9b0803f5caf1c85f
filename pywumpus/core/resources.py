"""Where the encodings and the bundled scenarios are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent

# A wheel carries the folders inside the package; an editable install uses the checkout's.
_ROOT = _PACKAGE if (_PACKAGE / "asp").is_dir() else _PACKAGE.parent

ASP = _ROOT / "asp"
SCENARIOS = _ROOT / "scenarios"
