"""Keeping other processes from a file or a folder that one is writing."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

_LEASE_SECONDS = 60


def acquired_lock(lock_file: Path, lease_file: Path) -> BaseFileLock:
    """Lock with `flock`, which ends with its process, or with a lease where there is no `flock`.

    Raises filelock's `Timeout` if another process has the lock.
    """
    lock: BaseFileLock = FileLock(lock_file, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise
    except OSError:
        lock = SoftFileLease(lease_file, lease_duration=_LEASE_SECONDS)
        lock.acquire(timeout=0.2)  # a first try only clears away a dead process's lease
    return lock
