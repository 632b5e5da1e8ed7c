"""Users' own functions, named as `module:function`, and the errors that their code raises."""

import importlib
import os
import re
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .checks import InputError, shown, unknown
from .extras import MissingExtraError


class UserCodeError(InputError):
    """A user's code raised an error or gave a wrong result. An error that it raised is the `__cause__`."""


def describe(error: BaseException) -> str:
    """An error from a user's code in one line, with the place that raised it."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames[1:] else ""
    text = f"it called sys.exit({error.code!r})" if isinstance(error, SystemExit) else str(error)
    return f"{type(error).__name__}: {' '.join(text.split())}{place}"


def _comes_from_signal(error: BaseException) -> bool:
    """Whether a signal handler raised the error. A handler runs inside whatever code it interrupts."""
    handlers = [getattr(signal.getsignal(number), "__code__", None) for number in signal.valid_signals()]
    return any(frame.f_code in handlers for frame, _ in traceback.walk_tb(error.__traceback__))


@contextmanager
def users_code(culprit: str | Callable[[], str], failure: type[UserCodeError] = UserCodeError) -> Iterator[None]:
    """Wrap a call of a user's code: an error, and `sys.exit` too, becomes a `failure` that names the culprit."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, SystemExit) and _comes_from_signal(error):
            raise
        raise failure(f"{culprit if isinstance(culprit, str) else culprit()} raised {describe(error)}") from error


def names_function(text: object) -> bool:
    """Whether the text has the form `module:function`."""
    return isinstance(text, str) and re.fullmatch(r"\w+(\.\w+)*:\w+", text) is not None


def search_path() -> tuple[str, ...]:
    """The working directory and `sys.path`, in a form that another process can use."""
    return (os.getcwd(), *map(os.path.abspath, sys.path))


def import_function(
    name: str, kind: str, folders: Sequence[str] | None = None, failure: type[UserCodeError] = UserCodeError
) -> Callable[..., Any]:
    """The function that `module:function` names.

    `kind` is a word for messages, such as "network". `folders` is an earlier `search_path()`, by default today's.
    An error inside the module is raised again as a `failure`.
    """
    if not names_function(name):
        raise InputError(f"the {kind} must be named as module:function, not {shown(name)}")
    module_name, _, attribute = name.partition(":")
    if module_name not in sys.modules:
        sys.path.extend(folder for folder in folders or search_path() if folder not in sys.path)
        importlib.invalidate_caches()
    try:
        with users_code(f"importing the {kind} {name}", failure):
            module = importlib.import_module(module_name)
    except failure as error:
        cause = error.__cause__
        if isinstance(cause, ModuleNotFoundError) and f"{module_name}.".startswith(f"{cause.name}."):
            fix = "; leave out the .py" if module_name.endswith(".py") else ""
            raise InputError(f"no module {module_name!r} is installed or in the working directory{fix}") from None
        if isinstance(cause, MissingExtraError):
            raise cause from None
        if isinstance(cause, SystemExit):  # as from a script that parses its command line
            raise failure(f"{error}; run a script's own code only under `if __name__ == '__main__':`") from cause
        raise
    if not callable(getattr(module, attribute, None)):
        found = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module_name]
        raise unknown(f"function in {module_name}:", attribute, found)
    return getattr(module, attribute)
