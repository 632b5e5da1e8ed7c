"""Writing a run's metrics, as JSON Lines and for TensorBoard."""

import json
import math
from pathlib import Path
from typing import Self

from marjapussi_env.support.files import naming_failures
from marjapussi_env.support.run_folder import METRICS_FILE, PLACE_METRICS, TENSORBOARD, Metrics, parse_metrics

METRICS_VERSION = 1


def _for_json(value: float) -> float | None:
    """A figure to six digits, or None if it is not finite, since JSON has no such numbers."""
    if isinstance(value, int):
        return value
    return float(f"{value:.6g}") if math.isfinite(value) else None


def _cut_back(path: Path, steps: int) -> None:
    """Truncate the log: drop the lines at its end that are later than `steps` or incomplete, and keep all others."""
    with path.open("a+b") as file:
        file.seek(0)
        kept, length, later, ended = 0, 0, False, True
        for line in file:
            length, metrics = length + len(line), parse_metrics(line)
            later = metrics["steps"] > steps if metrics else later or not line.endswith(b"\n")
            if not later:
                kept, ended = length, line.endswith(b"\n")
        file.truncate(kept)
        file.write(b"" if ended else b"\n")


class MetricsLog:
    """A run's open logs, as a context manager.

    Opening them drops what a killed run logged after its checkpoint at `steps`, since those updates are played again.
    """

    def __init__(self, folder: Path, steps: int) -> None:
        from torch.utils.tensorboard import SummaryWriter

        self._path = folder / METRICS_FILE
        _cut_back(self._path, steps)
        self._file = self._path.open("ab", buffering=0)
        self._board = SummaryWriter(str(folder / TENSORBOARD), purge_step=steps + 1, flush_secs=10)

    def write(self, metrics: Metrics) -> None:
        rounded = {name: _for_json(value) for name, value in metrics.items()}
        line = json.dumps({"version": METRICS_VERSION, **rounded}).encode() + b"\n"
        with naming_failures(self._path):
            while line:  # a disk that is filling up takes part of a line, and raises only on the rest
                line = line[self._file.write(line) :]
        for name, value in metrics.items():
            if name not in PLACE_METRICS:
                self._board.add_scalar(name, value, metrics["steps"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._file.close()
        self._board.close()
