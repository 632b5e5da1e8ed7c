"""Reading the TOML files that users write: configs and mixtures."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from .checks import InputError
from .files import is_undecoded, open_text

T = TypeVar("T")
MAX_TOML_SIZE = 100_000  # characters


def read_toml(path: Path, kind: str, build: Callable[[dict[str, Any]], T], name: object = None) -> T:
    """What `build` makes of a file's table. Errors begin with the file's `name`, by default its path."""
    with open_text(path) as file:
        text = file.read(MAX_TOML_SIZE + 1)
    try:
        if len(text) > MAX_TOML_SIZE:
            raise InputError(f"a {kind} may have at most {MAX_TOML_SIZE:,} characters")
        if is_undecoded(text):
            raise InputError("this is not UTF-8 text; save the file as UTF-8")
        return build(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name or path}: {error}") from None
