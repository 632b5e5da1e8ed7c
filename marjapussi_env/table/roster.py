"""The agents and models named on the command line. A request can only pick among them, by number."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from ..agents.factories import Factory
from ..agents.loading import Named, Spec, load_model_agent, resolve
from ..agents.runner import Source
from ..agents.spec import EXPERT, AgentSpec
from ..game.rules import GameRules, rules_from
from ..nn.shipped import PRETRAINED
from ..support.checks import InputError, shown

if TYPE_CHECKING:
    from ..agents.model import ModelAgent

T = TypeVar("T")
_PRETRAINED = AgentSpec(PRETRAINED)
_BUILT_IN = [_PRETRAINED, *map(AgentSpec, (EXPERT, "rollout", "heuristic", "random"))]
SIZES = (4, 3)


def _by_table_size(load: Callable[[GameRules], T]) -> dict[int, T]:
    """What `load` gives for each table size that it fits. A model fits only one, and it is an error to fit none."""
    loaded, errors = {}, []
    for players in SIZES:
        try:
            loaded[players] = load(rules_from({"players": players}))
        except InputError as error:
            errors.append(error)
    if not loaded:
        raise errors[0]
    return loaded


class Roster:
    """The agents to play against, and the model for hints. `pretrained` fills in where a table size has none."""

    def __init__(self, specs: Sequence[Named], model: Spec) -> None:
        self._specs = [AgentSpec.of(spec) for spec in specs] or _BUILT_IN
        self._agents = [self._load(spec) for spec in self._specs]
        if any(not self.names(players) for players in SIZES):
            self._specs, self._agents = [*self._specs, _PRETRAINED], [*self._agents, self._load(_PRETRAINED)]
        models = _by_table_size(lambda rules: load_model_agent(model, rules))
        self.models: dict[int, ModelAgent] = {
            players: models.get(players) or load_model_agent(_PRETRAINED, rules_from({"players": players}))
            for players in SIZES
        }

    @staticmethod
    def _load(spec: AgentSpec) -> dict[int, Source]:
        return _by_table_size(lambda rules: resolve(spec, rules, 0, {}))

    def names(self, players: int) -> dict[int, str]:
        """The agents on offer at a table size, by number."""
        return {number: str(spec) for number, spec in enumerate(self._specs) if players in self._agents[number]}

    @property
    def first_size(self) -> int:
        """The table size that the first agent was made for."""
        return next(iter(self._agents[0]))

    def agent(self, number: int, rules: GameRules) -> Source:
        if number not in self.names(rules.players):
            raise InputError(f"there is no agent {shown(number)} for {rules.players} players")
        source = self._agents[number][rules.players]
        return replace(source, rules=rules) if isinstance(source, Factory) else source
