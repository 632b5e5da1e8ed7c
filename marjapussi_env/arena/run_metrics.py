"""Reading a run's metrics. The trainer writes them, and comparisons read them too."""

import json
from collections.abc import Iterator
from pathlib import Path

METRICS_FILE = "metrics.jsonl"
Figures = dict[str, float]


def figures_in(line: bytes) -> Figures | None:
    """None for a line that a crash has cut, or that somebody else has written."""
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(data, dict):
        return None
    figures = {name: value for name, value in data.items() if isinstance(value, int | float)}
    baselines = [name.removeprefix("win_rate/") for name in figures if name.startswith("win_rate/")]
    needed = {"updates", "steps", "seconds", *(f"ci_{end}/{name}" for name in baselines for end in ("low", "high"))}
    return figures if needed <= figures.keys() else None


def read_metrics(folder: Path) -> Iterator[Figures]:
    with (folder / METRICS_FILE).open("rb") as file:
        yield from filter(None, map(figures_in, file))
