"""The trainer's speed on one core and on two, and where its time goes: `python benchmarks/trainer.py [CONFIG]`."""

import statistics
import sys
import tempfile

from marjapussi_env.cli.terminal import print_table
from marjapussi_training import train

PARTS = ("decisions_per_second", "environment", "acting", "learning", "torch")  # the last lies within the two before it


def updates_of(config: str, cores: int) -> list[dict[str, float]]:
    updates: list[dict[str, float]] = []
    with tempfile.TemporaryDirectory() as folder:
        train(config, folder, progress=updates.append, minutes=0.2, cores=cores, device="cpu", report={"baselines": []})
    return updates[2:]  # the first ones load and warm up


if __name__ == "__main__":
    measured: dict[int, list[dict[str, float]]] = {1: [], 2: []}
    for cores in (1, 2) * 3:  # by turns, so that a slow spell of the machine falls on both
        measured[cores] += updates_of(sys.argv[1] if sys.argv[1:] else "quick_4p", cores)
    results = {
        cores: [statistics.median(figures[f"time/{part}"] for figures in updates) for part in PARTS]
        for cores, updates in measured.items()
    }
    rows = [
        [str(cores), f"{speed:,.0f}", f"{speed / results[1][0]:.2f}", *(f"{share:.1%}" for share in shares)]
        for cores, (speed, *shares) in results.items()
    ]
    print_table(["cores", "decisions a second", "ratio", *PARTS[1:]], rows, left=0)
