"""Timing the parts of an update."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    """A timer for named parts, which may overlap: `with watch("acting"): ...`."""

    def __init__(self) -> None:
        self._began = time.perf_counter()
        self._parts: dict[str, float] = defaultdict(float)

    @contextmanager
    def __call__(self, part: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self._parts[part] += time.perf_counter() - began

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def shares(self) -> dict[str, float]:
        """Each part's share of the time so far, as metrics."""
        return {f"time/{part}": seconds / self.seconds for part, seconds in self._parts.items()}
