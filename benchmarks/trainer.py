"""The trainer's speed, and where its time goes: `python benchmarks/trainer.py [CONFIG]`. It needs two idle cores.

Contenders take turns, so that a slow spell of the machine falls on all. The time is the clock's, with logging in it.
"""

import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

import marjapussi_env as mp
from marjapussi_env.cli.terminal import print_table
from marjapussi_training import Config, load_config, train

ROUNDS = 3
PARTS = ("environment", "acting", "learning")
TRIVIAL = {"network": {"factory": "trainer:Trivial"}}
ONE_CORE, TWO_CORES, TWO_THREADS = {"cores": 1}, {"cores": 2}, {"cores": 2, "processes": 1}
HUUTOPUSSI = {"rules": {"game": "huutopussi"}}
# Each row's updates in a round, and its changes to the config.
ROWS: dict[str, tuple[int, dict[str, Any]]] = {
    "one core": (8, ONE_CORE),
    "two cores": (8, TWO_CORES),
    "one core, a loss that changes nothing": (8, {**ONE_CORE, "loss": {"factory": "trainer:Unchanged"}}),
    "trivial network, one core": (24, TRIVIAL | ONE_CORE),
    "trivial network, two threads": (24, TRIVIAL | TWO_THREADS),
    "Huutopussi, one core": (8, HUUTOPUSSI | ONE_CORE),
    "Huutopussi, two cores": (8, HUUTOPUSSI | TWO_CORES),
}


class Trivial(nn.Module):
    """A network that takes all of insight and computes next to nothing, so that the trainer's own work shows."""

    inputs = ("suit_insight", "deal_insight", "places")
    pure = True

    def __init__(self, rules: mp.Rules) -> None:
        super().__init__()
        self.logits, self.scale = nn.Parameter(torch.zeros(47)), nn.Parameter(torch.ones(1))

    def forward(self, suit_insight: Tensor, deal_insight: Tensor, places: Tensor) -> tuple[Tensor, None, Tensor]:
        return self.logits.expand(len(places), -1), None, suit_insight[..., :1] * self.scale


class Unchanged(nn.Module):
    def __init__(self, rules: mp.Rules, network: nn.Module) -> None:
        super().__init__()

    def forward(self, batch: Any, terms: dict[str, Tensor]) -> dict[str, Tensor]:
        return terms


def timed_updates(config: Config, count: int) -> list[dict[str, float]]:
    """The metrics of about so many updates, each with its `speed`. It leaves out those that warm up or save."""
    updates: list[dict[str, float]] = []
    steps = (count + 3) * config.play.games * config.play.horizon * (config.processes or config.cores or 1)
    with tempfile.TemporaryDirectory() as folder:
        report = {"baselines": [], "snapshots": 1}
        train(config, folder, progress=updates.append, steps=steps, device="cpu", report=report)
    return [
        {**now, "speed": (now["steps"] - before["steps"]) / (now["seconds"] - before["seconds"])}
        for before, now in pairwise(updates[1:-1])
    ]


def speed_side_by_side(config: Config, count: int) -> float:
    """The decisions a second of two separate runs at once, which is the most that two cores can give."""
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        runs = pool.map(timed_updates, [config] * 2, [count] * 2)
        return sum(statistics.median(each["speed"] for each in updates) for updates in runs)


def operations(config: Config) -> float:
    """The operations in the matrix products of the network and the critic for a decision, zeros included."""
    from marjapussi_training.ppo.uploads import upload
    from marjapussi_training.runs.learner_setup import build_learner

    learner, env = build_learner(config, None, torch.device("cpu")).learner, mp.BatchEnv(config.variant, 8, seed=0)
    env.reset()
    with FlopCounterMode(display=False) as counter:
        prediction = learner(upload(learner.observe(env), learner.device))
        forward = counter.get_total_flops()
        sum(each.sum() for each in prediction if each is not None).backward()
    learning = config.ppo.kept_share * config.ppo.epochs * counter.get_total_flops()
    return (forward * (1 + 1 / config.play.horizon) + learning) / len(env)


def main(config: Config) -> None:
    from playing import matrix_peak

    configs = {name: config.changed(**changes) for name, (_, changes) in ROWS.items()}
    measured: dict[str, list[dict[str, float]]] = {name: [] for name in ROWS}
    apart = []
    for _ in range(ROUNDS):
        apart.append(speed_side_by_side(configs["one core"], 16))
        for name, (count, _) in ROWS.items():
            measured[name] += timed_updates(configs[name], count)
    peak, rows, unit = matrix_peak(), [], 0.0
    for name, updates in measured.items():
        speed, *shares = (
            statistics.median(each[key] for each in updates) for key in ("speed", *(f"time/{part}" for part in PARTS))
        )
        unit = speed if name.endswith("one core") else unit
        of_peak = speed * operations(configs[name]) / peak / (configs[name].cores or 1)
        rows.append([name, f"{speed:,.0f}", f"{speed / unit:.2f}", *(f"{each:.0%}" for each in (*shares, of_peak))])
    print_table(["", "decisions a second", "over one core", *PARTS, "of the matrix peak"], rows)
    together = statistics.median(each["speed"] for each in measured["two cores"])
    print(f"\nTwo cores give {together / statistics.median(apart):.0%} of what two separate runs reach together.")
    print(f"The matrix peak is {peak / 1e9:.0f} GFLOP/s a core.")


if __name__ == "__main__":
    main(load_config(sys.argv[1] if sys.argv[1:] else "quick_4p"))
