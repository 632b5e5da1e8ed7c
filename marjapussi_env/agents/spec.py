"""An agent's spec: a name and the options after its commas, as in `expert,model=runs/a,worlds=32`."""

import json
import os
from dataclasses import dataclass, replace
from typing import Any, Self

from ..nn.shipped import PRETRAINED, SHIPPED
from ..support.checks import InputError, shown
from ..support.importing import names_function
from ..support.run_folder import MODEL_FILE

EXPERT = "expert"
BASELINE_NAMES = ("random", "heuristic", "rollout")
BUILT_IN_NAMES = (*BASELINE_NAMES, *SHIPPED, EXPERT)
MAX_LENGTH = 10_000  # characters
MIXTURE_SUFFIX = ".toml"


def names_mixture(name: str) -> bool:
    """Whether the path is that of a mixture's file, which need not exist."""
    return name.lower().endswith(MIXTURE_SUFFIX) and not os.path.isdir(os.path.expanduser(name))


def holds_model(name: str) -> bool:
    """Whether the path is a file, or a folder with a model. A package called `heuristic` is neither."""
    path = os.path.expanduser(name)
    return os.path.isfile(path) or os.path.isfile(os.path.join(path, MODEL_FILE))


def _name_of(model: str | os.PathLike[str]) -> str:
    """Text as it is, and a path object in a form that cannot be taken for a built-in name."""
    name = os.fspath(model)
    looks_built_in = not isinstance(model, str) and name.partition(",")[0] in BUILT_IN_NAMES
    return f"./{name}" if looks_built_in else name


def _take_name(parts: list[str], check_ambiguity: bool) -> tuple[str, list[str]]:
    """The name or path that the comma-separated `parts` begin with, and the parts after it."""
    beginnings = [(",".join(parts[:count]), parts[count:]) for count in range(len(parts), 0, -1)]
    if parts[0] not in BUILT_IN_NAMES:
        return next((each for each in beginnings if os.path.exists(os.path.expanduser(each[0]))), beginnings[-1])
    for path, _ in beginnings:
        if check_ambiguity and holds_model(path):
            kind = "folder" if os.path.isdir(path) else "file"
            raise InputError(
                f"{path} is both a built-in agent and a {kind} here; "
                f"write ./{path} for the {kind}, or rename it to use the built-in agent"
            )
    return beginnings[-1]


def _value(text: str) -> Any:
    """The JSON value of text such as `true`, `32` or `0.5`. Anything else stays text."""
    try:
        return json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except (ValueError, RecursionError):
        return text


@dataclass(frozen=True)
class AgentSpec:
    """A parsed spec. `str(spec)` is its text again.

    A built-in name in it always means the built-in agent, whatever files exist. So the product names its own agents
    as `AgentSpec("heuristic")`, and only `parse` has to deal with a folder of the same name.
    """

    name: str
    written: tuple[tuple[str, str], ...] = ()  # each option's name and value, as text

    @classmethod
    def parse(cls, text: str, check_ambiguity: bool = True) -> Self:
        """The spec that a user wrote. An existing path keeps its own commas.

        A built-in name that is also a model's path is refused. Turn that off for text that we stored ourselves.
        """
        if len(text) > MAX_LENGTH:
            raise InputError(f"an agent's name and options may have at most {MAX_LENGTH:,} characters")
        name, rest = _take_name(text.split(","), check_ambiguity)
        written = []
        while rest:
            part, *rest = rest
            key, equals, value = (piece.strip() for piece in part.partition("="))
            if not (key and equals):
                raise InputError(f"in {shown(text)}, the option {shown(part)} must have the form name=value")
            if (name, key) == (EXPERT, "model"):
                value, rest = _take_name([value, *rest], check_ambiguity)
            written.append((key, value))
        return cls(name, tuple(written))

    @classmethod
    def of(cls, spec: Self | str | os.PathLike[str]) -> Self:
        """The spec of a user's text, or of a path object, which is always a path and has no options."""
        if isinstance(spec, str):
            return cls.parse(spec)
        return cls(_name_of(spec)) if isinstance(spec, os.PathLike) else spec

    @property
    def options(self) -> dict[str, Any]:
        return {key: _value(value) for key, value in self.written}

    @property
    def policy(self) -> str:
        """The name of what chooses the moves: an expert's `model`, or else the agent's own name."""
        return dict(self.written).get("model", PRETRAINED) if self.name == EXPERT else self.name

    @property
    def model(self) -> str | None:
        """The shipped name or the path of the model that it plays or searches, or None if it has no one model."""
        name = self.policy
        if name in BUILT_IN_NAMES:
            return name if name in SHIPPED else None
        return None if names_mixture(name) or (names_function(name) and not holds_model(name)) else name

    def with_model(self, model: str | os.PathLike[str]) -> Self:
        """The same agent with another model: a shipped name, or a path."""
        name = _name_of(model)
        return self.with_option("model", name) if self.name == EXPERT else replace(self, name=name)

    def with_option(self, key: str, value: object) -> Self:
        return replace(self, written=tuple({**dict(self.written), key: str(value)}.items()))

    def __str__(self) -> str:
        return ",".join([self.name, *map("=".join, self.written)])
