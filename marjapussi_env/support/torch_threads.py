"""How many threads torch may use while a policy plays. This module does not import torch."""

import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from .forks import after_fork, is_forked

_ROWS_WORTH_THREADS = 128
_lock = threading.Lock()
_counts: dict[int, int] = {}  # for each thread inside `one_torch_thread`, the count to go back to


def _forget_other_threads() -> None:
    global _lock
    _lock = threading.Lock()
    for thread in _counts.keys() - {threading.get_ident()}:
        del _counts[thread]


after_fork(_forget_other_threads)


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Keep torch to one thread in the block, for results that must not depend on the number of cores.

    A sum that is split between threads rounds differently.
    """
    torch, me = sys.modules.get("torch"), threading.get_ident()
    if torch is None or me in _counts:
        yield
        return
    with _lock:
        # A new thread starts with the count that was set last, which may be another thread's temporary 1.
        _counts[me] = max([torch.get_num_threads(), *_counts.values()])
        torch.set_num_threads(1)
    try:
        yield
    finally:
        with _lock:
            torch.set_num_threads(_counts.pop(me))


def threads_for(rows: int) -> AbstractContextManager[None]:
    """The context in which to call a policy on a batch: one thread, unless more are both safe and useful.

    A small batch gains little from threads, which on a busy machine can wait 100 ms for each other. In a forked child,
    torch would wait for ever for its parent's threads.
    """
    return one_torch_thread() if rows < _ROWS_WORTH_THREADS or is_forked() else nullcontext()


def spare_threads() -> int:
    """The threads that a compiled network may use: as many as torch may, unless the caller is itself one of many."""
    is_alone = threading.current_thread() is threading.main_thread() and not is_forked()
    return sys.modules["torch"].get_num_threads() if is_alone else 1
