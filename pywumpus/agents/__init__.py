"""Anyone's agent, by name: a built-in one, Python, any command, or Prolog."""

from pywumpus.agents.failure import AgentFailure
from pywumpus.agents.limits import Limits
from pywumpus.agents.naming import agent_file, agent_sources, open_agent

__all__ = ["AgentFailure", "Limits", "agent_file", "agent_sources", "open_agent"]
