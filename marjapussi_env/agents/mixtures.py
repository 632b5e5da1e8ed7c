"""A weighted set of agents, and its file."""

import os
import sys
from collections.abc import Iterator, Mapping
from numbers import Real
from pathlib import Path
from typing import Any, Self

import tomli_w

from ..support.checks import InputError, shown, whole_number
from ..support.files import write_atomically
from ..support.toml_files import MAX_TOML_SIZE, read_toml
from .factories import is_agent
from .spec import MIXTURE_SUFFIX, AgentSpec, names_mixture

MIXTURE_VERSION = 1
MAX_MEMBERS = 1000  # with those of nested mixtures
MAX_NESTING = 8
_VERSION_KEY = "version"


def _checked_weight(member: object, weight: object) -> float:
    if isinstance(weight, bool) or not isinstance(weight, Real) or not 0 < _plain(weight) <= sys.float_info.max:
        raise InputError(f"the weight of {shown(member)} must be a positive and finite number, not {shown(weight)}")
    return _plain(weight)


def _plain(number: Real) -> float:
    return number if isinstance(number, int) else float(number)


class Mixture(Mapping[Any, float]):
    """A weighted set of agents that is one agent, as in `Mixture({"heuristic": 3, "runs/a": 1})`.

    A member is a spec, an agent object or another mixture. One is drawn in proportion to its weight for each match, or
    in the arena for each duplicate set, and holds a whole side. `name` is what results call the mixture.
    """

    def __init__(self, members: Mapping[Any, float], name: str = "mixture") -> None:
        if not isinstance(members, Mapping):
            raise InputError(f"a mixture takes a dict of weights, such as {{'heuristic': 3}}, not {shown(members)}")
        if not 1 <= len(members) <= MAX_MEMBERS:
            raise InputError(f"a mixture has 1 to {MAX_MEMBERS:,} members, not {len(members):,}")
        for member in members:
            if not (isinstance(member, str | os.PathLike | AgentSpec | Mixture) or is_agent(member)) or member == "":
                raise InputError(f"a member is a name, a path or an object with act(view), not {shown(member)}")
        if not isinstance(name, str):
            raise InputError(f"a mixture's name must be text, not {shown(name)}")
        self._weights = {member: _checked_weight(member, weight) for member, weight in members.items()}
        self.name = name

    def __getitem__(self, member: Any) -> float:
        return self._weights[member]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __repr__(self) -> str:
        return f"Mixture({self._weights})"

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The mixture in a TOML file, which is named by its path. Its members are not loaded."""
        return read_toml(
            Path(os.path.expanduser(path)), "mixture", lambda table: cls(_members_in(table), os.fspath(path))
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a TOML file, whose path is then a spec of this mixture. Every member needs a name or a path."""
        if not isinstance(path, str | os.PathLike) or not names_mixture(os.fspath(path)):
            raise InputError(f"a mixture is saved to a file whose name ends in {MIXTURE_SUFFIX}, not to {shown(path)}")
        target, table = Path(os.path.expanduser(path)), dict[str, float]()
        for member, weight in self.items():
            if not isinstance(member, str | os.PathLike | AgentSpec):
                raise InputError(f"cannot save the member {shown(member)}; give its path, or module:factory")
            text = member if isinstance(member, str) else str(AgentSpec.of(member))
            if os.path.realpath(os.path.expanduser(text)) == os.path.realpath(target):
                raise InputError(f"{path} is a member of this mixture; save to another name")
            key = f"./{text}" if text == _VERSION_KEY else text
            table[key] = table.get(key, 0) + weight
        text = tomli_w.dumps({_VERSION_KEY: MIXTURE_VERSION, **table})
        if len(text) > MAX_TOML_SIZE:
            raise InputError(f"a mixture may have at most {MAX_TOML_SIZE:,} characters; shorten the members' paths")
        write_atomically(target, text)

    def shares(self) -> dict[Any, float]:
        """Each agent's chance of being drawn. A nested mixture, or the file of one, is replaced by its members."""
        shares: dict[Any, float] = {}
        for count, (member, share) in enumerate(_flattened(self, 1.0, ()), 1):
            if count > MAX_MEMBERS:
                raise InputError(f"{self.name} has over {MAX_MEMBERS:,} members, with those of the mixtures in it")
            shares[member] = shares.get(member, 0) + share
        return shares


def _flattened(mixture: Mixture, share: float, outer_files: tuple[str | None, ...]) -> Iterator[tuple[Any, float]]:
    """The agents, with their parts of `share`. `outer_files` has the file, if any, of each mixture around this."""
    if len(outer_files) > MAX_NESTING:
        raise InputError(f"{mixture.name} is nested in more than {MAX_NESTING} other mixtures")
    largest = max(mixture.values())  # scaled by this, the weights' sum cannot overflow
    total = sum(weight / largest for weight in mixture.values())
    for member, weight in mixture.items():
        part = share * (weight / largest) / total
        if (inner := mixture_of(member)) is None:
            yield member, part
            continue
        file = None if inner is member else os.path.realpath(os.path.expanduser(inner.name))
        if file and file in outer_files:
            raise InputError(f"the mixture {inner.name} contains itself")
        yield from _flattened(inner, part, (*outer_files, file))


def _members_in(table: dict[str, Any]) -> dict[str, Any]:
    """A file's members and weights. A file without a version has the first."""
    members = {key: value for key, value in table.items() if key != _VERSION_KEY}
    for key, value in members.items():
        if isinstance(value, dict):
            raise InputError(f'{shown(key)} is a table, but a mixture has only lines such as "runs/a.onnx" = 3')
    version = table.get(_VERSION_KEY, 1)
    if type(version) is int and version > MIXTURE_VERSION:
        raise InputError(f"mixture version {shown(version)} is newer than this package reads; upgrade marjapussi-env")
    whole_number(_VERSION_KEY, version, 1, MIXTURE_VERSION)
    return members


def mixture_of(spec: object) -> Mixture | None:
    """The mixture that a spec is, or whose file it names. None for any other agent."""
    if not isinstance(spec, str | os.PathLike | AgentSpec):
        return spec if isinstance(spec, Mixture) else None
    parsed = AgentSpec.of(spec)
    if not names_mixture(parsed.name):
        return None
    if parsed.written:
        raise InputError(f"a mixture takes no options; write them after its members in {parsed.name}")
    return Mixture.load(parsed.name)
