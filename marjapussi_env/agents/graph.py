"""An ONNX graph as an agent."""

from ..engine import state as s
from ..game.game import ViewBatch
from ..game.rows import field_of
from ..game.rules import Rules
from ..nn.graph_file import Graph
from ..nn.probes import probe_views
from ..support.checks import InputError
from .policy import Floats, PolicyAgent


class GraphAgent(PolicyAgent):
    """Plays its likeliest move or, with `sample`, draws one from its policy."""

    def __init__(self, graph: Graph, name: str, rules: Rules, sample: bool = False, seed: int | None = 0) -> None:
        self._graph, self.name, self.sha256 = graph, name, graph.sha256
        self._play_as(sample, seed)
        # A graph that cannot play is refused here, and not in the middle of a match.
        self.probabilities(probe_views(rules))
        graph.rehearse(rules)

    def check_views(self, views: ViewBatch) -> None:
        super().check_views(views)
        rules = self._graph.rules
        if rules and (field_of(views, s.PLAYERS) != rules.players).any():
            raise InputError(f"{self.name} is a graph for {rules.players} players, and this table is not")

    def _raw_logits(self, views: ViewBatch) -> Floats:
        return self._graph.logits(views)
