"""CPU time to build a view from its text, and to advise on it: `python benchmarks/positions.py [AGENT ...]`."""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import marjapussi_env as mp
from marjapussi_env.cli.terminal import print_table
from marjapussi_env.table.adviser import Adviser


def choices(rules: mp.Rules) -> list[mp.View]:
    """The views that have a choice, in one deal."""
    game, agent, views = mp.Game(rules, seed=0, scores=[6] * rules.sides), mp.load_agent("heuristic"), []
    while not game.deal_number and not game.winners:
        views.append(game.view(game.turn))
        game.apply(agent.act(views[-1]))
    return [view for view in views if len(view.legal_actions()) > 1]


def milliseconds(work: Callable[[Any], object], inputs: list[Any]) -> list[str]:
    work(inputs[len(inputs) // 2])  # loads the kernels
    seconds = []
    for each in inputs:
        began = time.process_time()
        work(each)
        seconds.append(time.process_time() - began)
    return [f"{1000 * each:.1f}" for each in np.percentile(seconds, [50, 100])]


if __name__ == "__main__":
    rows = []
    for players in (4, 3):
        views = choices(mp.Rules(players))
        rows.append(["a view", str(players), *milliseconds(mp.View.from_position, [view.position() for view in views])])
        for name in sys.argv[1:] or ["pretrained"]:
            adviser = Adviser(mp.load_agent(name, mp.Rules(players)))
            rows.append([f"advice by {name}", str(players), *milliseconds(adviser.advise, views)])
    print_table(["", "players", "median ms", "slowest"], rows)
