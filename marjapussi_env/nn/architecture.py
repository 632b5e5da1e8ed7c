"""Which network a model has: its factory and that factory's options. Configs use it, so it needs no torch."""

import json
from typing import Annotated, Any

from pydantic import Field, field_validator

from ..support.checks import InputError, nearest, shown
from ..support.importing import names_function
from ..support.validation import Strict, validated

Width = Annotated[int, Field(ge=8, le=1024)]
Blocks = Annotated[int, Field(ge=1, le=32)]
# Files name these by their keys, so the code may move.
BUILT_IN = {
    "insight": "marjapussi_env.nn.insight_network:InsightNetwork",
    "observation": "marjapussi_env.nn.observation_network:ObservationNetwork",
}


class Size(Strict):
    """The options of a built-in network."""

    width: Width
    blocks: Blocks


class Architecture(Strict):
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
        """They come back from files as JSON and TOML give them, so the first call gets them that way too."""

        def has_none(value: Any) -> bool:
            inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
            return value is None or any(map(has_none, inside))

        try:
            plain = json.loads(json.dumps(options, allow_nan=False))
        except (TypeError, ValueError):
            plain = None
        if has_none(plain):
            raise InputError(f"network.options must be numbers, text, booleans, lists or tables, not {shown(options)}")
        return plain

    @property
    def size(self) -> Size | None:
        """Of a built-in network."""
        return validated(Size, self.options) if self.factory in BUILT_IN else None
