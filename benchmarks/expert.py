"""How long `expert` thinks on one core: `python benchmarks/expert.py [SPEC]`."""

import sys
import time

import numpy as np

import marjapussi_env as mp
from marjapussi_env.cli.terminal import print_table

MATCHES, MOST_DEALS = 6, 30


def row(spec: str, rules: mp.Rules | mp.HuutopussiRules) -> list[str]:
    """The times of the agent, which holds side 0 against `pretrained`. A forced move is no decision."""
    expert, others = mp.load_agent(spec, rules), mp.load_agent("pretrained", rules)
    opening = mp.Game(rules)
    mp.load_agent("expert,worlds=1,tricks=11,stakes=0", rules).act(opening.view(opening.turn))  # loads the kernels
    seconds: list[float] = []
    for seed in range(MATCHES):
        game = mp.Game(rules, seed=seed)
        while not game.winners and game.deal_number < MOST_DEALS:
            view, began = game.view(game.turn), time.perf_counter()
            decides = view.seat % rules.sides == 0 and len(view.legal_actions()) > 1
            game.apply((expert if decides else others).act(view))
            if decides:
                seconds.append(time.perf_counter() - began)
    times = np.mean(seconds), *np.percentile(seconds, [50, 100])
    return [
        rules.spec.title,
        str(rules.players),
        f"{len(seconds) / MATCHES:.0f}",
        *(f"{1000 * each:.0f}" for each in times),
    ]


if __name__ == "__main__":
    tables = [game(players) for game in (mp.Rules, mp.HuutopussiRules) for players in (4, 3)]
    rows = [row(sys.argv[1] if sys.argv[1:] else "expert", rules) for rules in tables]
    print_table(["", "players", "decisions a match", "mean ms", "median", "slowest"], rows)
