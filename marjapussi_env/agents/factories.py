"""Users' own agents, named as `module:factory`."""

import importlib
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..game.rules import Rules
from ..support.checks import InputError, shown, unknown
from ..support.extras import MissingExtraError
from .base import Agent


class AgentError(InputError):
    """A user's agent raised an error or made an illegal move."""


def describe(error: Exception) -> str:
    """An error from a user's code in one line, with the place that raised it."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames[1:] else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}{place}"


def is_agent(value: object) -> bool:
    acts = callable(getattr(value, "act", None)) or callable(getattr(value, "act_batch", None))
    return acts and not isinstance(value, type)


@dataclass(frozen=True)
class Factory:
    """It holds names, not the function, so that a worker process can import it for itself."""

    name: str
    rules: Rules
    options: dict[str, Any]
    search_path: tuple[str, ...]

    def function(self) -> Any:
        module_name, _, attribute = self.name.partition(":")
        if module_name not in sys.modules:
            sys.path.extend(folder for folder in self.search_path if folder not in sys.path)
            importlib.invalidate_caches()
        try:
            module = importlib.import_module(module_name)
        except Exception as error:
            if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
                fix = "; leave out the .py" * module_name.endswith(".py")
                raise InputError(f"no module {module_name!r} is installed or in the working directory{fix}") from None
            if isinstance(error, MissingExtraError):
                raise
            raise AgentError(f"importing the agent {self.name} raised {describe(error)}") from error
        if not callable(getattr(module, attribute, None)):
            found = [name for name, value in vars(module).items() if getattr(value, "__module__", "") == module_name]
            raise unknown(f"factory in {module_name}:", attribute, found)
        return getattr(module, attribute)

    @property
    def importable(self) -> bool:
        """Whether another process could import it."""
        name = self.name.partition(":")[0]
        return name != "__main__" and getattr(sys.modules.get(name), "__file__", None) is not None

    def __call__(self, seed: int | None) -> Agent:
        function = self.function()
        try:
            agent = function(self.rules, seed, **self.options)
        except Exception as error:
            raise AgentError(f"{self.name}(rules, seed, **options) raised {describe(error)}") from error
        if not is_agent(agent):
            raise AgentError(f"{self.name} must return an object with act(view), not {shown(agent)}")
        return agent
