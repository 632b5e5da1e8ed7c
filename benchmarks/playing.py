"""How long `pretrained` and `expert` take to move, on one core: `python benchmarks/playing.py [--json] [GAME ...]`.

It uses only the public interface, so it also runs against another version. The time is the process's CPU time.
"""

import json
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

import marjapussi_env as mp
from marjapussi_env.cli.terminal import print_table

GAMES = {"marjapussi": "Rules", "huutopussi": "HuutopussiRules"}
POSITIONS, EXPERTS_POSITIONS, ROUNDS = 1024, 64, 5
BATCHES = (1, 16, 512)


def decisions(rules: Any) -> list[mp.View]:
    """Views with a choice, from `heuristic`'s matches, which every version plays alike."""
    agent, views, seed = mp.load_agent("heuristic", rules), [], 0
    while len(views) < POSITIONS:
        game, seed = mp.Game(rules, seed=seed), seed + 1
        while not game.winners:
            view = game.view(game.turn)
            if len(view.legal_actions()) > 1:
                views.append(view)
            game.apply(agent.act(view))
    return views[:POSITIONS]


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def act_on_each(act: Callable[[Any], object], positions: list[Any]) -> None:
    for each in positions:
        act(each)


def microseconds(agent: Any, views: list[mp.View], size: int) -> float:
    """The time for a position, from its view to its move. The batches are new, so encoding them is in the time."""
    if size == 1:
        return 1e6 * seconds(act_on_each, agent.act, views) / len(views)
    batches = [mp.ViewBatch.stack(views[start : start + size]) for start in range(0, len(views), size)]
    return 1e6 * seconds(act_on_each, agent.act_batch, batches) / len(views)


def gigaflops_at_peak() -> float:
    """The best rate of large float32 matrix products, in numpy or in torch, for each second of CPU time."""
    matrix = np.ones((768, 768), np.float32)
    pairs = [(matrix, matrix), (torch.from_numpy(matrix),) * 2] * 10
    return 2 * len(matrix) ** 3 / min(seconds(lambda a, b: a @ b, *pair) for pair in pairs) / 1e9


def operations(network: torch.nn.Module, views: mp.ViewBatch) -> float:
    """The multiplications and additions of the network's matrix products, for one position."""
    inputs = {name: torch.from_numpy(getattr(views, name)) for name in network.inputs}
    with FlopCounterMode(display=False) as counter:
        network(**{name: each if each.is_floating_point() else each.long() for name, each in inputs.items()})
    return counter.get_total_flops() / len(views)


def measure(rules: Any) -> dict[str, float]:
    views, agent, expert = decisions(rules), mp.load_agent("pretrained", rules), mp.load_agent("expert", rules)
    result = {}
    for size in BATCHES:
        microseconds(agent, views[:size], size)  # loads the kernels
        result[str(size)] = median(microseconds(agent, views, size) for _ in range(ROUNDS))
    searched = views[:: POSITIONS // EXPERTS_POSITIONS]
    mp.load_agent("expert,tricks=11,stakes=0,worlds=2", rules).act_batch(mp.ViewBatch.stack(searched[:8]))
    result["expert"] = microseconds(expert, searched, 1)
    rate = operations(agent.fn, mp.ViewBatch.stack(searched)) / result["512"] / 1e3
    return {**result, "share": rate / gigaflops_at_peak()}


def main(arguments: list[str]) -> None:
    names = [each for each in arguments if each != "--json"] or list(GAMES)
    torch.set_num_threads(1)
    results = {name: measure(getattr(mp, GAMES[name])(4)) for name in names}
    if "--json" in arguments:
        print(json.dumps(results))
        return
    headings = ["microseconds a position", "1 at a time", "16", "512", "expert", "512, as a share of the matrix peak"]
    rows = [
        [name, *(f"{each[str(size)]:.1f}" for size in BATCHES), f"{each['expert']:,.0f}", f"{each['share']:.0%}"]
        for name, each in results.items()
    ]
    print_table(headings, rows)


if __name__ == "__main__":
    main(sys.argv[1:])
