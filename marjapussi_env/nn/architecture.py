"""Which network a model has: its factory and that factory's options. Configs use it, so it needs no torch."""

import json
from typing import Annotated, Any

from pydantic import Field, field_validator

from ..support.checks import InputError, nearest, shown
from ..support.importing import names_function
from ..support.validation import Strict, validated

Width = Annotated[int, Field(ge=8, le=1024)]
Blocks = Annotated[int, Field(ge=1, le=32)]
_MAX_DEPTH = 20
BUILT_IN = ("insight", "observation")  # each game that can be trained has its own, in its `networks`


def stored_options(key: str, options: dict[str, Any]) -> dict[str, Any]:
    """A factory's options after a round trip through JSON, so that it gets the same ones from a stored file."""

    def is_storable(value: Any, depth: int) -> bool:
        inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if depth > _MAX_DEPTH:
            raise InputError(f"{key} may be nested at most {_MAX_DEPTH} deep")
        return value is not None and all(is_storable(each, depth + 1) for each in inside)

    try:
        plain = json.loads(json.dumps(options, allow_nan=False))
    except (TypeError, ValueError):
        plain = None
    if not is_storable(plain, 0):
        raise InputError(f"{key} must be numbers, text, booleans, lists or tables, not {shown(options)}")
    return plain


class Size(Strict):
    """The options of a built-in network."""

    width: Width
    blocks: Blocks


class Architecture(Strict):
    """A network's factory, which is a built-in name or `module:function`, and the options to call it with."""

    factory: str = "insight"
    options: dict[str, Any] = Field(default_factory=dict)

    @field_validator("factory")
    @classmethod
    def _check_factory(cls, factory: str) -> str:
        if factory not in BUILT_IN and not names_function(factory):
            near = nearest(factory, BUILT_IN)
            fix = f"did you mean {near!r}?" if near else f"write module:function, or one of {', '.join(BUILT_IN)}"
            raise InputError(f"network.factory {shown(factory)} names no network; {fix}")
        return factory

    @field_validator("options")
    @classmethod
    def _check_options(cls, options: dict[str, Any]) -> dict[str, Any]:
        return stored_options("network.options", options)

    @property
    def size(self) -> Size | None:
        """The checked options of a built-in network, or None for a user's."""
        return validated(Size, self.options) if self.factory in BUILT_IN else None
