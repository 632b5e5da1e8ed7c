"""The agents that took part, as results name them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePath
from typing import Self

from ..agents.loading import Spec
from ..agents.mixture_agent import MixtureAgent
from ..agents.mixtures import mixture_of
from ..agents.runner import Source, name_of
from ..agents.spec import AgentSpec
from ..game.rules import GameRules
from ..nn.shipped import shipped_version
from ..support.checks import sequence


@dataclass(frozen=True)
class Entrant:
    name: str
    sha256: str | None  # of its model file, if it has one
    version: str | None  # the fixed name of a shipped model, such as `pretrained-v1`

    @classmethod
    def of(cls, spec: Spec, source: Source) -> Self:
        name = str(spec) if isinstance(spec, str | AgentSpec) else name_of(source)
        sha256 = getattr(source, "sha256", None)
        return cls(name, sha256, shipped_version(sha256))


def _is_mixture(spec: Spec) -> bool:
    return isinstance(spec, MixtureAgent) or mixture_of(spec) is not None


def told_apart(names: Sequence[str]) -> list[str]:
    """The names, with a number on each repeat that makes it unlike all the others: `policy`, `policy #2`."""
    taken, distinct = set(names), dict[str, None]()
    for name in names:
        numbered = (each for number in count(2) if (each := f"{name} #{number}") not in taken)
        own = next(numbered) if name in distinct else name
        distinct[own] = None
        taken.add(own)
    return list(distinct)


def _identity(spec: Spec) -> object:
    """What tells an agent from others: its spec if it is named, and otherwise the object itself."""
    return str(spec) if isinstance(spec, str | AgentSpec) else spec if isinstance(spec, PurePath) else id(spec)


def entrants_of(specs: Sequence[Spec], sources: Sequence[Source], contenders: int = 0) -> list[Entrant]:
    """An entrant for each agent. Different agents get different names.

    So do the first `contenders` even if they are the same agent, since each has its own row in a table.
    """
    keys = [_identity(spec) for spec in specs]
    keys = [(key, keys[:at].count(key) if at < contenders else 0) for at, key in enumerate(keys)]
    entrants = dict(zip(keys, map(Entrant.of, specs, sources), strict=True))
    names = dict(zip(entrants, told_apart([each.name for each in entrants.values()]), strict=True))
    return [replace(entrants[key], name=names[key]) for key in keys]


def seated(agents: Sequence[Spec], rules: GameRules) -> tuple[list[Spec], tuple[int, ...]]:
    """The different agents at a table, so that each is loaded once, and the index among them of each seat's.

    A mixture counts as another agent on each side, since each side draws its own member.
    """
    specs = sequence("agents", agents, rules.players, "seat")
    keys = [(_identity(spec), seat % rules.sides if _is_mixture(spec) else None) for seat, spec in enumerate(specs)]
    different = dict(zip(keys, specs, strict=True))
    return list(different.values()), tuple(list(different).index(key) for key in keys)
