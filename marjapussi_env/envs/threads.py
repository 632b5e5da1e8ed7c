"""Running a `nogil` kernel on slices of a batch. Numba's own `parallel=True` would kill forked workers."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any

from numpy.typing import NDArray

from ..support.checks import whole_number
from ..support.cores import usable_cores

MAX_THREADS = 1024
# Waking a thread costs about as much as stepping this many games.
_SMALLEST_SLICE = 512


class Threads:
    """Threads that start on first use, and again in a copy or a forked child, where the old ones do not exist."""

    def __init__(self, threads: object) -> None:
        everything = isinstance(threads, str) and threads == "all"
        self.count = usable_cores() if everything else whole_number("threads, unless 'all',", threads, 1, MAX_THREADS)
        self._pool: ThreadPoolExecutor | None = None
        self._process = 0

    def run(self, kernel: Callable[..., None], shared: tuple[Any, ...], arrays: tuple[NDArray[Any], ...]) -> None:
        """Call `kernel(*shared, *arrays)`, splitting the arrays along their first axis."""
        size = len(arrays[0])
        parts = min(self.count, size // _SMALLEST_SLICE)
        if parts < 2:
            kernel(*shared, *arrays)
            return
        if self._pool is None or self._process != os.getpid():
            self._pool, self._process = ThreadPoolExecutor(self.count - 1, "marjapussi"), os.getpid()
        bounds = pairwise(size * part // parts for part in range(parts + 1))
        own, *others = ([array[start:end] for array in arrays] for start, end in bounds)
        running = [self._pool.submit(kernel, *shared, *slices) for slices in others]
        try:
            kernel(*shared, *own)
        finally:
            wait(running)
        for future in running:
            future.result()

    def close(self) -> None:
        if self._pool is not None and self._process == os.getpid():
            self._pool.shutdown()
        self._pool = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, (self.count,)
