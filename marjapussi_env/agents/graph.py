"""An ONNX graph as an agent."""

from ..game.game import ViewBatch
from ..game.rules import GameRules
from ..nn.graph_file import Graph
from ..nn.probes import probe_views
from .policy import Floats, PolicyAgent


class GraphAgent(PolicyAgent):
    """Plays its likeliest move or, with `sample`, draws one from its policy."""

    def __init__(self, graph: Graph, name: str, rules: GameRules, sample: bool = False, seed: int | None = 0) -> None:
        self._graph, self.name, self.sha256 = graph, name, graph.sha256
        self._play_as(sample, seed)
        # A graph that cannot play is refused here, and not in the middle of a match.
        self.probabilities(probe_views(rules))
        graph.rehearse(rules)

    def check_views(self, views: ViewBatch) -> None:
        super().check_views(views)
        if self._graph.rules:
            views.check_table(self._graph.rules, f"the graph {self.name}")

    def _raw_logits(self, views: ViewBatch) -> Floats:
        return self._graph.logits(views)
