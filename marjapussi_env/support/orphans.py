"""Ending a worker process whose parent was killed, and so could not end it."""

import multiprocessing
import os
import sys
import threading
import time


def _wait_for_parent_and_exit(parent: int) -> None:
    if sys.platform == "win32":  # where a process keeps its dead parent's id
        multiprocessing.parent_process().join()
    else:  # where loky gives its workers no handle to wait on
        while os.getppid() == parent:
            time.sleep(0.5)
    os._exit(1)


def exit_with_parent(parent: int) -> None:
    """Make this worker process exit when its parent does.

    `parent` is the parent's own `os.getpid()`, since `os.getppid()` is wrong if the parent has died already.
    """
    threading.Thread(target=_wait_for_parent_and_exit, args=(parent,), daemon=True).start()
