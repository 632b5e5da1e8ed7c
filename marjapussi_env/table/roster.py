"""The agents and models named on the command line. A request can only pick among them, by number."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

from ..agents.factories import Factory
from ..agents.loading import Named, Spec, load_model_agent, resolve
from ..agents.mixture_agent import MixtureAgent
from ..agents.runner import Source
from ..agents.spec import EXPERT, AgentSpec
from ..game.rules import GameRules, rules_from
from ..game.spec import all_specs
from ..nn.shipped import PRETRAINED
from ..support.checks import InputError, shown

if TYPE_CHECKING:
    from ..agents.model import ModelAgent

T = TypeVar("T")
_PRETRAINED = AgentSpec(PRETRAINED)
_BUILT_IN = [_PRETRAINED, *map(AgentSpec, (EXPERT, "rollout", "heuristic", "random"))]


class TableKind(NamedTuple):
    """A game and a number of players, which is what a model is made for."""

    game: str
    players: int

    @classmethod
    def of(cls, rules: GameRules) -> Self:
        return cls(rules.game, rules.players)

    @property
    def rules(self) -> GameRules:
        """Its usual variant."""
        return rules_from(self._asdict())


def table_kinds() -> list[TableKind]:
    return [TableKind(spec.name, players) for spec in all_specs() if spec.has("table") for players in (4, 3)]


def _where_it_fits(load: Callable[[GameRules], T]) -> dict[TableKind, T]:
    """What `load` gives for each kind of table that it fits. A model fits only one, and it is an error to fit none."""
    loaded, errors = {}, []
    for kind in table_kinds():
        try:
            loaded[kind] = load(kind.rules)
        except InputError as error:
            errors.append(error)
    if not loaded:
        raise errors[0]
    return loaded


def _for_variant(source: Source, rules: GameRules) -> Source:
    """An agent that was loaded for the usual variant, with its factories told of this one."""
    if isinstance(source, MixtureAgent):
        members = zip(source.names, (_for_variant(each, rules) for each in source.sources), source.weights, strict=True)
        return MixtureAgent(source.name, list(members))
    return replace(source, rules=rules) if isinstance(source, Factory) else source


class Roster:
    """The agents to play against, and the model for hints. `pretrained` fills in at a table that has none."""

    def __init__(self, specs: Sequence[Named], model: Spec) -> None:
        self._specs = [AgentSpec.of(spec) for spec in specs] or _BUILT_IN
        self._agents = [self._load(spec) for spec in self._specs]
        if any(not self.names(kind.rules) for kind in table_kinds()):
            self._specs, self._agents = [*self._specs, _PRETRAINED], [*self._agents, self._load(_PRETRAINED)]
        self._models = _where_it_fits(lambda rules: load_model_agent(model, rules))

    @staticmethod
    def _load(spec: AgentSpec) -> dict[TableKind, Source]:
        return _where_it_fits(lambda rules: resolve(spec, rules, 0, {}))

    def names(self, rules: GameRules) -> dict[int, str]:
        """The agents on offer for these rules, by number."""
        kind = TableKind.of(rules)
        return {number: str(spec) for number, spec in enumerate(self._specs) if kind in self._agents[number]}

    def first_table(self, game: str | None = None) -> TableKind:
        """The kind of table that the first agent was made for or, given a game, the first agent of that game."""
        return next(kind for fitting in self._agents for kind in fitting if game in (None, kind.game))

    def model(self, rules: GameRules) -> "ModelAgent":
        """The model that gives hints and reviews for these rules."""
        if (kind := TableKind.of(rules)) not in self._models:
            self._models[kind] = load_model_agent(_PRETRAINED, kind.rules)
        return self._models[kind]

    def agent(self, number: int, rules: GameRules) -> Source:
        if number not in self.names(rules):
            raise InputError(f"there is no agent {shown(number)} for {rules.players} players of {rules.spec.title}")
        return _for_variant(self._agents[number][TableKind.of(rules)], rules)
