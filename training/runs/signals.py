"""Graceful shutdown: Ctrl-C and SIGTERM are deferred until the run has saved, and then have their usual effect."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_held: ContextVar[list[int]] = ContextVar("held")


@contextmanager
def held_back() -> Iterator[list[int]]:
    """Defer the signals that `stop_requests` notes, and raise them when the outermost such block ends without error."""
    held = _held.get(None)
    if held is not None:
        yield held
        return
    held = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)
    for number in dict.fromkeys(held):
        sys.stdout.flush()  # SIGTERM's usual effect does not
        signal.raise_signal(number)


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    """Yield a list that collects Ctrl-C and SIGTERM in place of their handlers. A second Ctrl-C interrupts at once."""
    received = _held.get([])

    def note(number: int, frame: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    may_listen = threading.current_thread() is threading.main_thread()
    # A handler that was set from C could not be put back.
    ours = [number for number in (signal.SIGINT, signal.SIGTERM) if may_listen and signal.getsignal(number) is not None]
    theirs = {number: signal.signal(number, note) for number in ours}
    try:
        yield received
    finally:
        for number, handler in theirs.items():
            signal.signal(number, handler)
