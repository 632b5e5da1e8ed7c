"""Users' own agents, named as `module:factory`."""

import sys
from dataclasses import dataclass
from typing import Any

from ..game.rules import GameRules
from ..support.checks import shown
from ..support.importing import UserCodeError, import_function, users_code
from .base import Agent


class AgentError(UserCodeError):
    """A user's agent raised an error or made an illegal move."""


def is_agent(value: object) -> bool:
    methods = [getattr(value, name, None) for name in ("act", "act_batch")]
    return any(map(callable, methods)) and not isinstance(value, type)


@dataclass(frozen=True)
class Factory:
    """A user's function that makes agents. It is held by name, so that a worker process can import it for itself."""

    name: str
    rules: GameRules
    options: dict[str, Any]
    search_path: tuple[str, ...]

    def function(self) -> Any:
        return import_function(self.name, "agent", self.search_path, AgentError)

    @property
    def importable(self) -> bool:
        """Whether a worker process could import the function."""
        name = self.name.partition(":")[0]
        return name != "__main__" and getattr(sys.modules.get(name), "__file__", None) is not None

    def __call__(self, seed: int | None) -> Agent:
        function = self.function()
        with users_code(f"{self.name}(rules, seed, **options)", AgentError):
            agent = function(self.rules, seed, **self.options)
            acts = is_agent(agent)
        if not acts:
            raise AgentError(f"{self.name} must return an object with act(view), not {shown(agent)}")
        return agent
