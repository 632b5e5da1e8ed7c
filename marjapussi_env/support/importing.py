"""Users' own functions, named as `module:function`, and the errors that their code raises."""

import importlib
import os
import re
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .checks import InputError, shown, unknown
from .extras import MissingExtraError


class UserCodeError(InputError):
    """A user's code raised an error or gave a wrong result. An error that it raised is the `__cause__`."""


def describe(error: Exception) -> str:
    """An error from a user's code in one line, with the place that raised it."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames[1:] else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}{place}"


def names_function(text: object) -> bool:
    """Whether it has the form `module:function`."""
    return isinstance(text, str) and re.fullmatch(r"\w+(\.\w+)*:\w+", text) is not None


def search_path() -> tuple[str, ...]:
    """The working directory and `sys.path`, in a form that another process can use."""
    return (os.getcwd(), *map(os.path.abspath, sys.path))


def import_function(
    name: str, kind: str, folders: Sequence[str] | None = None, failure: type[UserCodeError] = UserCodeError
) -> Callable[..., Any]:
    """`kind` is a word for messages, such as "network". `folders` is an earlier `search_path()`, by default today's.

    An error inside the module is raised again as a `failure`.
    """
    if not names_function(name):
        raise InputError(f"the {kind} must be named as module:function, not {shown(name)}")
    module_name, _, attribute = name.partition(":")
    if module_name not in sys.modules:
        sys.path.extend(folder for folder in folders or search_path() if folder not in sys.path)
        importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            fix = "; leave out the .py" * module_name.endswith(".py")
            raise InputError(f"no module {module_name!r} is installed or in the working directory{fix}") from None
        if isinstance(error, MissingExtraError):
            raise
        raise failure(f"importing the {kind} {name} raised {describe(error)}") from error
    if not callable(getattr(module, attribute, None)):
        found = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module_name]
        raise unknown(f"function in {module_name}:", attribute, found)
    return getattr(module, attribute)
