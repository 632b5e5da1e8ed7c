"""The layout of a run folder, and how to read it. The trainer writes it, and agents and comparisons read it too."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

MODEL_FILE = "model.safetensors"
CHECKPOINT_FILE = "checkpoint.safetensors"
CONFIG_FILE = "config.toml"
ORIGIN_FILE = "origin.json"
METRICS_FILE = "metrics.jsonl"
PLOT_FILE = "progress.png"
SNAPSHOTS = "snapshots"
TENSORBOARD = "tensorboard"
Metrics = dict[str, float]
PLACE_METRICS = frozenset({"version", "updates", "steps", "seconds", "progress"})  # which say where a line belongs


def snapshots_of(folder: str | os.PathLike[str]) -> list[Path]:
    """A run's snapshots, oldest first."""
    return sorted(Path(os.path.expanduser(folder), SNAPSHOTS).glob("*.safetensors"))


def snapshot_path(folder: Path, steps: int) -> Path:
    """The path of the snapshot that a run takes after so many decisions."""
    return folder / SNAPSHOTS / f"step-{steps:012}.safetensors"


def snapshots_by_steps(folder: Path) -> dict[int, Path]:
    """The snapshots that the trainer named, by the count of decisions at which it took them."""
    digits = {path: path.stem.removeprefix("step-") for path in snapshots_of(folder) if path.stem.startswith("step-")}
    return {int(steps): path for path, steps in digits.items() if steps.isdecimal()}


def win_rates_in(metrics: Metrics) -> dict[str, tuple[float, float, float]]:
    """The win rate against each baseline, with the ends of its interval. Only a snapshot's metrics have any."""
    baselines = [name.removeprefix("win_rate/") for name in metrics if name.startswith("win_rate/")]
    return {
        name: (metrics[f"win_rate/{name}"], metrics[f"ci_low/{name}"], metrics[f"ci_high/{name}"])
        for name in baselines
        if {f"ci_low/{name}", f"ci_high/{name}"} <= metrics.keys()
    }


def parse_metrics(line: bytes) -> Metrics | None:
    """One update's metrics, or None for a line that a crash has cut or that somebody else has written."""
    try:
        metrics = {name: value for name, value in json.loads(line).items() if isinstance(value, int | float)}
    except (ValueError, RecursionError, AttributeError):
        return None
    return metrics if {"updates", "steps", "seconds"} <= metrics.keys() else None


def read_metrics(folder: Path) -> Iterator[Metrics]:
    """The metrics of each update that a run has logged, without any unreadable lines."""
    with (folder / METRICS_FILE).open("rb") as file:
        yield from filter(None, map(parse_metrics, file))
