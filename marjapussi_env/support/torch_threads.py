"""Keeping torch to one thread for a while, without importing it."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

_IMPORTED_IN = os.getpid()
_lock = threading.Lock()
_counts: dict[int, int] = {}  # for each thread inside `one_torch_thread`, the count to go back to


def _forget_other_threads() -> None:
    global _lock
    _lock = threading.Lock()
    for thread in _counts.keys() - {threading.get_ident()}:
        del _counts[thread]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Sums split between threads round differently, and on a busy machine small batches mostly wait for each other."""
    torch, me = sys.modules.get("torch"), threading.get_ident()
    if torch is None or me in _counts:
        yield
        return
    with _lock:
        # A new thread starts with the count that was set last, which may be another thread's passing 1.
        _counts[me] = max([torch.get_num_threads(), *_counts.values()])
        torch.set_num_threads(1)
    try:
        yield
    finally:
        with _lock:
            torch.set_num_threads(_counts.pop(me))


@contextmanager
def safe_after_fork() -> Iterator[None]:
    """In a forked child torch would wait for ever for its parent's threads, so there it gets one."""
    is_worker = multiprocessing.parent_process() is not None  # which may have imported this only after the fork
    forked = os.getpid() != _IMPORTED_IN or (is_worker and multiprocessing.get_start_method(allow_none=True) == "fork")
    with one_torch_thread() if forked else nullcontext():
        yield
