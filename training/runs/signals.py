"""Being asked to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    """Ctrl-C and SIGTERM are noted in the list. A second Ctrl-C does not wait."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    may_listen = threading.current_thread() is threading.main_thread()
    theirs = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM) if may_listen}
    try:
        yield received
    finally:
        for number, handler in theirs.items():
            signal.signal(number, handler)
