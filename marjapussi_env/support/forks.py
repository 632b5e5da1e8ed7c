"""The one place that notices a fork. A forked child has its parent's memory and locks, but none of its threads."""

import multiprocessing
import os
from collections.abc import Callable

# A worker may import this package only after its fork.
_forked = multiprocessing.parent_process() is not None and multiprocessing.get_start_method(allow_none=True) == "fork"
_repairs: list[Callable[[], None]] = []


def is_forked() -> bool:
    """Whether this process is a fork of another."""
    return _forked


def after_fork(repair: Callable[[], None]) -> None:
    """Register `repair` to run in every forked child, for example to replace a lock that another thread held."""
    _repairs.append(repair)


def _enter_child() -> None:
    global _forked
    _forked = True
    for repair in _repairs:
        repair()


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=_enter_child)
