"""Loading a Python agent, inside its host."""

import sys
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from pywumpus.agents.failure import LOAD, AgentFailure
from pywumpus.core.agent import Agent


def load_module(name: str, class_name: str) -> Agent:
    sys.path.insert(0, str(Path.cwd()))
    return _instance(import_module(name), class_name, name)


def load_file(source: str, class_name: str) -> Agent:
    path = Path(source)
    sys.path.insert(0, str(path.parent))  # For the modules beside it.
    module = ModuleType("__agent__")  # Its own name could be that of a module in use.
    module.__file__ = source
    sys.modules[module.__name__] = module
    SourceFileLoader(module.__name__, source).exec_module(module)
    return _instance(module, class_name or _only_agent(module, path.name), path.name)


def _only_agent(module: ModuleType, file: str) -> str:
    """Return the name of the file's own agent class, leaving out those that it builds on."""
    own = {
        value: name
        for name, value in vars(module).items()
        if isinstance(value, type) and value.__module__ == module.__name__ and _plays(value)
    }
    names = [name for each, name in own.items() if not any(each in c.__mro__[1:] for c in own)]
    if not names:
        raise AgentFailure(LOAD, f"{file} defines no agent", "Subclass pywumpus.Agent in it.")
    if len(names) > 1:
        cause = f"{file} defines several agents: {', '.join(names)}"
        raise AgentFailure(LOAD, cause, f"Name one, as {file}:{names[0]}.")
    return names[0]


def _instance(module: ModuleType, class_name: str, where: str) -> Agent:
    if not hasattr(module, class_name):
        raise AgentFailure(LOAD, f"{where} has no class {class_name}")
    agent: Agent = getattr(module, class_name)()
    if not _plays(agent):
        cause = f"{class_name} is not an agent"
        raise AgentFailure(LOAD, cause, "It needs the methods start, decide and observe.")
    return agent


def _plays(candidate: object) -> bool:
    return all(hasattr(candidate, method) for method in Agent.__abstractmethods__)
