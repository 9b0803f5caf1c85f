"""Optional dependencies, imported by the feature that needs them."""

from importlib import import_module
from types import ModuleType

from pywumpus.core.errors import InputError


def import_extra(module: str, extra: str, feature: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        remedy = how_to_install(extra)
        raise InputError(f"{feature} needs {module}, which is not installed", remedy) from None


def how_to_install(extra: str) -> str:
    return f'In the clone, run: pip install ".[{extra}]"'
