"""The probe positions: a few fixed views on which networks and graphs are checked and fingerprinted."""

from functools import cache

from ..game.game import Game, View, ViewBatch
from ..game.rules import GameRules

PROBES = 13  # the size of no other axis, so that a network that mistakes its axes gives a wrong shape


@cache
def _probes(rules: GameRules) -> tuple[View, ...]:
    views = []
    for index in range(PROBES):
        game = Game(rules, seed=index, scores=[index * (3 + 4 * side) % 11 for side in range(rules.sides)])
        for move in range(index * rules.deck // 14):
            legal = game.legal_actions()
            game.apply(legal[-1 - move * (index % 3) % len(legal)])
        views.append(game.view(game.turn))
    return tuple(views)


def probe_views(rules: GameRules) -> ViewBatch:
    """A new batch of the probe positions, which run from a deal's first move to its last tricks, at various scores.

    Stored fingerprints are outputs on these very positions, so they must never change.
    """
    return ViewBatch.stack(_probes(rules))
