"""The agents and models named on the command line. A request can only pick among them, by number."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from ..agents.factories import Factory
from ..agents.loading import EXPERT, PRETRAINED, Spec, load_model_agent, resolve
from ..agents.runner import Source
from ..game.rules import Rules
from ..support.checks import InputError

if TYPE_CHECKING:
    from ..agents.model import ModelAgent

T = TypeVar("T")
BUILT_IN = [PRETRAINED, EXPERT, "rollout", "heuristic", "random"]
SIZES = (4, 3)


def _by_table_size(load: Callable[[Rules], T]) -> dict[int, T]:
    """A model fits only one size. It is an error to fit neither."""
    loaded, errors = {}, []
    for players in SIZES:
        try:
            loaded[players] = load(Rules(players))
        except InputError as error:
            errors.append(error)
    if not loaded:
        raise errors[0]
    return loaded


class Roster:
    def __init__(self, specs: list[str], model: Spec) -> None:
        self._specs = specs or BUILT_IN
        self._agents = [self._load(spec) for spec in self._specs]
        if any(not self.names(players) for players in SIZES):
            self._specs, self._agents = [*self._specs, PRETRAINED], [*self._agents, self._load(PRETRAINED)]
        models = _by_table_size(lambda rules: load_model_agent(model, rules))
        self.models: dict[int, ModelAgent] = {
            players: models.get(players) or load_model_agent(PRETRAINED, Rules(players)) for players in SIZES
        }

    @staticmethod
    def _load(spec: str) -> dict[int, Source]:
        return _by_table_size(lambda rules: resolve(spec, rules, 0, {}))

    def names(self, players: int) -> dict[int, str]:
        return {number: spec for number, spec in enumerate(self._specs) if players in self._agents[number]}

    @property
    def first_size(self) -> int:
        """The table size that the first agent was made for."""
        return next(iter(self._agents[0]))

    def agent(self, number: int, rules: Rules) -> Source:
        if number not in self.names(rules.players):
            raise InputError(f"there is no agent {number} for {rules.players} players")
        source = self._agents[number][rules.players]
        return replace(source, rules=rules) if isinstance(source, Factory) else source
