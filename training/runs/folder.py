"""A run's folder. Every file but the append-only logs is replaced atomically, so any moment is safe to die at."""

import itertools
import time
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import FileLock, Timeout

from marjapussi_env.agents.loading import MODEL_FILE, SNAPSHOTS
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.files import PARTIAL, write_atomically

from ..config import Config, load_config
from .checkpoint import Counters, write_checkpoint

if TYPE_CHECKING:
    from marjapussi_env.nn.model_file import Model
    from marjapussi_env.nn.tensor_file import Tensors

CONFIG_FILE, CHECKPOINT_FILE, _LOCK_FILE = "config.toml", "checkpoint.safetensors", ".lock"


def new_folder(players: int, parent: Path = Path("runs")) -> Path:
    parent.mkdir(parents=True, exist_ok=True)
    name = time.strftime(f"{players}p-%Y%m%d-%H%M%S")
    for attempt in itertools.count(1):
        path = parent / (name if attempt == 1 else f"{name}-{attempt}")
        try:
            path.mkdir()
        except FileExistsError:
            continue
        break
    return path


def stored_config(path: Path) -> Config | None:
    return load_config(path / CONFIG_FILE) if (path / CONFIG_FILE).is_file() else None


class RunFolder:
    """Held by one trainer at a time. The lock is the system's, so it dies with its process."""

    def __init__(self, path: Path, resume: bool) -> None:
        self.path, self._resume = path, resume
        self._lock = FileLock(path / _LOCK_FILE)
        self.check_free()

    def check_free(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file; name a new folder for the run")
        if (self.path / CONFIG_FILE).is_file():
            if not self._resume:
                raise InputError(
                    f"{self.path} holds an earlier run; name a new folder, or go on with `marjapussi train --resume`"
                )
            if (
                self.model_path.exists() and not self.has_checkpoint
            ):  # no crash leaves this, and a restart would erase it
                raise InputError(
                    f"{self.path} has a model but no checkpoint; begin a new run from it with --start-from"
                )
        elif any(each.name != _LOCK_FILE and each.suffix != PARTIAL for each in self.path.glob("*")):
            raise InputError(f"{self.path} is not empty and holds no run; name a new folder")

    def __enter__(self) -> Self:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"another trainer is using {self.path}; stop it, or name another folder") from None
        try:
            self.check_free()  # another trainer may have come and gone
        except InputError:
            self._lock.release()
            raise
        for leftover in [*self.path.glob(f".*{PARTIAL}"), *self.path.glob(f"{SNAPSHOTS}/.*{PARTIAL}")]:
            leftover.unlink()
        return self

    def __exit__(self, *error: object) -> None:
        self._lock.release()

    @property
    def model_path(self) -> Path:
        return self.path / MODEL_FILE

    @property
    def checkpoint_path(self) -> Path:
        return self.path / CHECKPOINT_FILE

    @property
    def has_checkpoint(self) -> bool:
        return self.checkpoint_path.is_file()

    def begin(self, config: Config, counters: Counters) -> None:
        """Write the config, and drop the snapshots that a dead run took after its last checkpoint."""
        write_atomically(self.path / CONFIG_FILE, config.to_toml())
        for snapshot in self.path.glob(f"{SNAPSHOTS}/step-*.safetensors"):
            steps = snapshot.stem.removeprefix("step-")
            if steps.isdecimal() and int(steps) > counters.steps:
                snapshot.unlink()

    def save(self, counters: Counters, tensors: "Tensors", model: "Model") -> None:
        write_checkpoint(self.checkpoint_path, counters, tensors)
        model.save(self.model_path)

    def save_snapshot(self, counters: Counters, model: "Model") -> None:
        (self.path / SNAPSHOTS).mkdir(exist_ok=True)
        model.save(self.path / SNAPSHOTS / f"step-{counters.steps:012}.safetensors")
