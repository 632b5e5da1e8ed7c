"""How long `pretrained` and `expert` take to move, on one core: `python benchmarks/playing.py [GAME ...]`.

It uses only the public interface, so it also runs against another version. The time is the process's CPU time.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from statistics import median
from typing import Any

import numpy as np
import torch

import marjapussi_env as mp
from marjapussi_env.cli.terminal import print_table

GAMES = {"marjapussi": "Rules", "huutopussi": "HuutopussiRules"}
POSITIONS, ROUNDS = 1024, 3
BATCHES = (1, 16, 512)
FORMATS = {"1": ".0f", "16": ".1f", "512": ".1f", "expert": ",.0f", "share": ".0%", "share without zeros": ".0%"}
PEAK = """
import time, timeit, numpy
matrix = numpy.ones((768, 768), numpy.float32)
print(2 * 768**3 / min(timeit.repeat(lambda: matrix @ matrix, timer=time.process_time, number=1, repeat=20)))
"""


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


def matrix_peak() -> float:
    """The operations a second of numpy's large float32 products, in a process whose BLAS has one thread."""
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    return float(subprocess.check_output([sys.executable, "-c", PEAK], env=environment))


def operations(agent: Any, views: list[mp.View]) -> tuple[float, float]:
    """The operations in the policy's matrix products for a position: all, and those whose input is not 0."""
    counts = np.zeros(2)

    def count(layer: Any, inputs: tuple[torch.Tensor]) -> None:
        counts[:] += 2 * layer.out_features * np.array([inputs[0].numel(), int(inputs[0].count_nonzero())])

    with ExitStack() as hooks:
        for name, layer in agent.fn.named_modules():
            if isinstance(layer, torch.nn.Linear) and not name.startswith("value."):
                hooks.enter_context(layer.register_forward_pre_hook(count))
        agent.act_batch(mp.ViewBatch.stack(views))
    return tuple(counts / len(views))


def warm_up(rules: Any, views: list[mp.View]) -> None:
    """Load the kernels of play and search."""
    mp.load_agent("expert,tricks=11,stakes=0,worlds=2", rules).act_batch(mp.ViewBatch.stack(views[:64:8]))


def measure(rules: Any, peak: float) -> dict[str, float]:
    views, agent, expert = decisions(rules), mp.load_agent("pretrained", rules), mp.load_agent("expert", rules)
    warm_up(rules, views)
    result = {str(size): median(microseconds(agent, views, size) for _ in range(ROUNDS)) for size in BATCHES}
    result["expert"] = microseconds(expert, views[::5], 1)
    shares = (1e6 * each / result["512"] / peak for each in operations(agent, views))
    return {**result, **dict(zip(("share", "share without zeros"), shares, strict=True)), "peak": peak}


def main(names: list[str]) -> None:
    torch.set_num_threads(1)
    peak = matrix_peak()
    results = {name: measure(getattr(mp, GAMES[name])(4), peak) for name in names}
    rows = [[name, *(format(each[key], form) for key, form in FORMATS.items())] for name, each in results.items()]
    print_table(["microseconds a position", "1 at a time", *list(FORMATS)[1:]], rows)
    print(f"\nThe shares are those of the matrix peak, {peak / 1e9:.0f} GFLOP/s, in batches of 512.")


if __name__ == "__main__":
    main(sys.argv[1:] or list(GAMES))
