"""A run's figures, as JSON Lines and for TensorBoard."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Self

METRICS_FILE = "metrics.jsonl"
METRICS_VERSION = 1
Figures = dict[str, float]


def _whole_lines(folder: Path) -> Iterator[tuple[int, Figures]]:
    """Each line's length and figures, up to the first that a crash has cut."""
    with (folder / METRICS_FILE).open("rb") as file:
        for line in file:
            try:
                figures = json.loads(line)
            except ValueError:
                return
            if line.endswith(b"\n"):
                yield len(line), figures


def read_metrics(folder: Path) -> Iterator[Figures]:
    return (figures for _, figures in _whole_lines(folder))


class Metrics:
    """Opening them drops what a dead run logged after its last checkpoint, since those steps will be made again."""

    def __init__(self, folder: Path, steps: int) -> None:
        from torch.utils.tensorboard import SummaryWriter

        path = folder / METRICS_FILE
        path.touch()
        os.truncate(path, sum(size for size, figures in _whole_lines(folder) if figures["steps"] <= steps))
        self._file = path.open("ab", buffering=0)
        self._board = SummaryWriter(str(folder / "tensorboard"), purge_step=steps + 1, flush_secs=10)

    def write(self, figures: Figures) -> None:
        rounded = {name: value if isinstance(value, int) else float(f"{value:.6g}") for name, value in figures.items()}
        line = json.dumps({"version": METRICS_VERSION, **rounded}).encode() + b"\n"
        while line:  # a disk that is filling up takes part of a line, and raises only on the rest
            line = line[self._file.write(line) :]
        for name, value in figures.items():
            if "/" in name:
                self._board.add_scalar(name, value, figures["steps"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._file.close()
        self._board.close()
