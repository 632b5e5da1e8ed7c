"""A mixture whose members are loaded."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..engine import state as s
from ..engine.randomness import AGENT_STREAM, derive
from ..game.game import View, ViewBatch
from ..support.checks import seed_key
from .base import Agent
from .factories import Factory


class MixtureAgent:
    """A mixture's agents, none of which is a mixture, with their names and their chances of being drawn.

    `AgentRunner` draws a member for each match. A caller of `act` gets the one member that `seed` draws, since a view
    does not tell which match it is from.
    """

    def __init__(self, name: str, members: Sequence[tuple[str, Agent | Factory, float]], seed: int | None = 0) -> None:
        self.name, self._key = name, derive(seed_key(seed), AGENT_STREAM)
        self.names, self.sources, self.weights = zip(*members, strict=True)

    @property
    def sha256(self) -> str:
        """The hash of the members, in order: each one's name, the hash of its model file, and its chance."""
        hashes = [getattr(source, "sha256", None) for source in self.sources]
        members = list(zip(self.names, hashes, [f"{weight:.12g}" for weight in self.weights], strict=True))
        return hashlib.sha256(json.dumps(members, default=str).encode()).hexdigest()

    def draw(self, key: int, numbers: s.Ints) -> s.Ints:
        """The index of a member for each of the `numbers`, such as those of matches. It depends on nothing else."""
        words = np.array([derive(key, number) for number in numbers.tolist()], np.int64)
        return np.searchsorted(np.cumsum(self.weights)[:-1], words % 2**53 / 2**53, side="right")

    @cached_property
    def _drawn(self) -> Any:
        source = self.sources[self.draw(self._key, np.zeros(1, np.int64))[0]]
        return source(derive(self._key, 1) % 2**32) if isinstance(source, Factory) else source

    def act(self, view: View) -> int | str:
        return self._drawn.act(view) if hasattr(self._drawn, "act") else self.act_batch(view.as_batch())[0]

    def act_batch(self, views: ViewBatch) -> Any:
        if hasattr(self._drawn, "act_batch"):
            return self._drawn.act_batch(views)
        return np.array([views.spec.notation.id(self._drawn.act(view)) for view in views], np.int64)

    def __repr__(self) -> str:
        return f"<MixtureAgent {self.name}>"
