"""The agents that took part, as results name them."""

from collections.abc import Sequence
from dataclasses import dataclass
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


def seated(agents: Sequence[Spec], rules: GameRules) -> tuple[list[Spec], tuple[int, ...]]:
    """The different agents at a table, so that each is loaded once, and the index among them of each seat's.

    A mixture counts as another agent on each side, since each side draws its own member.
    """
    specs = sequence("agents", agents, rules.players, "seat")
    keys = [
        (spec if isinstance(spec, str | AgentSpec) else id(spec), seat % rules.sides if _is_mixture(spec) else None)
        for seat, spec in enumerate(specs)
    ]
    different = dict(zip(keys, specs, strict=True))
    return list(different.values()), tuple(list(different).index(key) for key in keys)
