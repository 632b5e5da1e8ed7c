"""How long `expert` thinks on one core: `python benchmarks/expert.py [SPEC]`."""

import sys
import time

import numpy as np

import marjapussi_env as mp
from marjapussi_env.cli.terminal import print_table

MATCHES = 6


def row(spec: str, players: int) -> list[str]:
    """It holds side 0 against `pretrained`. A move without an alternative is no decision."""
    rules = mp.Rules(players)
    expert, others = mp.load_agent(spec, rules), mp.load_agent("pretrained", rules)
    expert.act(mp.Game(rules, forehand=0).view(0))  # loads the kernels
    seconds: list[float] = []
    for seed in range(MATCHES):
        game = mp.Game(rules, seed=seed)
        while not game.winners:
            view, began = game.view(game.turn), time.perf_counter()
            decides = view.seat % rules.sides == 0 and len(view.legal_actions()) > 1
            game.apply((expert if decides else others).act(view))
            if decides:
                seconds.append(time.perf_counter() - began)
    times = np.mean(seconds), *np.percentile(seconds, [50, 100])
    return [str(players), f"{len(seconds) / MATCHES:.0f}", *(f"{1000 * each:.0f}" for each in times)]


if __name__ == "__main__":
    rows = [row(sys.argv[1] if sys.argv[1:] else "expert", players) for players in (4, 3)]
    print_table(["players", "decisions a match", "mean ms", "median", "slowest"], rows, left=0)
