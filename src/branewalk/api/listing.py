"""The names that users can ask for."""

from branewalk.agents.base import AGENTS
from branewalk.models import BUILT_IN


def list_landscapes() -> dict[str, str]:
    """The built-in landscapes, each with a line about it."""
    return {name: about for name, (_, about) in BUILT_IN.items()}


def list_agents() -> dict[str, str]:
    """The agents, each with a line about it."""
    return {name: kind.description for name, kind in AGENTS.items()}
