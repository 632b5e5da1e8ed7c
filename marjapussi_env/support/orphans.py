"""Ending a worker process whose parent was killed, and so could not end it."""

import multiprocessing
import os
import sys
import threading
import time


def exit_if_orphaned(parent: int) -> None:
    """Exit at once if the process whose `os.getpid()` was `parent` has ended."""
    # On Windows a process keeps its dead parent's id. Elsewhere loky gives its workers no handle on the parent.
    if sys.platform == "win32":
        is_alive = multiprocessing.parent_process().is_alive()
    else:
        is_alive = os.getppid() == parent
    if not is_alive:
        os._exit(1)


def _watch(parent: int) -> None:
    while True:
        exit_if_orphaned(parent)
        time.sleep(0.5)


def exit_with_parent(parent: int) -> None:
    """Make this worker process exit when its parent does.

    `parent` is the parent's own `os.getpid()`, since `os.getppid()` is wrong if the parent has died already.
    """
    threading.Thread(target=_watch, args=(parent,), daemon=True).start()
