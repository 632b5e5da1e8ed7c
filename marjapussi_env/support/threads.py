"""Running a `nogil` kernel on slices of a batch. Numba's own `parallel=True` would kill forked workers."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

from numpy.typing import NDArray

from .checks import whole_number
from .cores import usable_cores
from .forks import after_fork

MAX_THREADS = 1024
_GAMES_WORTH_A_THREAD = 512  # waking one costs about as much as stepping so many
_pools: "WeakKeyDictionary[Threads, ThreadPoolExecutor]" = WeakKeyDictionary()
after_fork(_pools.clear)  # a forked child has none of their threads


class Threads:
    """A thread pool that starts on first use. A copy or a forked child starts a pool of its own."""

    def __init__(self, threads: object, smallest_slice: int = _GAMES_WORTH_A_THREAD) -> None:
        everything = isinstance(threads, str) and threads == "all"
        self.count = usable_cores() if everything else whole_number("threads, unless 'all',", threads, 1, MAX_THREADS)
        self._smallest_slice = smallest_slice

    def run(self, kernel: Callable[..., None], shared: tuple[Any, ...], arrays: tuple[NDArray[Any], ...]) -> None:
        """Call `kernel(*shared, *arrays)`, splitting the arrays along their first axis."""
        size = len(arrays[0])
        parts = min(self.count, size // self._smallest_slice)
        if parts < 2:
            kernel(*shared, *arrays)
            return
        if (pool := _pools.get(self)) is None:
            pool = _pools[self] = ThreadPoolExecutor(self.count - 1, "marjapussi")
        bounds = pairwise(size * part // parts for part in range(parts + 1))
        own, *others = ([array[start:end] for array in arrays] for start, end in bounds)
        running = [pool.submit(kernel, *shared, *slices) for slices in others]
        try:
            kernel(*shared, *own)
        finally:
            wait(running)
        for future in running:
            future.result()

    def close(self) -> None:
        if pool := _pools.pop(self, None):
            pool.shutdown()
