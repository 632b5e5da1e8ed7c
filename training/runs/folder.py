"""A run's folder. Every file but the append-only logs is replaced atomically, so any moment is safe to die at."""

import itertools
import time
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import FileLock, Timeout

from marjapussi_env.support.checks import InputError
from marjapussi_env.support.files import open_text, partials_in, write_atomically
from marjapussi_env.support.run_folder import MODEL_FILE, SNAPSHOTS
from marjapussi_env.support.validation import validated

from ..config import MAX_CONFIG_SIZE, Config, load_config
from .checkpoint import Counters, write_checkpoint
from .origin import ORIGIN_KIND, Origin

if TYPE_CHECKING:
    from marjapussi_env.nn.model_file import Model
    from marjapussi_env.nn.tensor_file import Tensors

CONFIG_FILE, CHECKPOINT_FILE, _LOCK_FILE = "config.toml", "checkpoint.safetensors", ".lock"
ORIGIN_FILE = "origin.json"
_TABLES = ("[rules]", "[network]", "[play]", "[ppo]", "[report]")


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


def _beginning(path: Path) -> str:
    if not path.is_file():
        return ""
    with open_text(path) as file:
        return file.read(MAX_CONFIG_SIZE)


class RunFolder:
    """Held by one trainer at a time. The lock is the system's, so it dies with its process."""

    def __init__(self, name: Path, resume: bool) -> None:
        self.name, self.path, self._resume = name, name.absolute(), resume  # users' code may change directory
        self._lock = FileLock(self.path / _LOCK_FILE)
        self.holds_run = self._checked_for_run()

    def _is_ours(self) -> bool:
        """Release 1 wrote no origin. It left a config with every table, beside a lock or a checkpoint."""
        if f'"{ORIGIN_KIND}"' in _beginning(self.path / ORIGIN_FILE):
            return True
        config = _beginning(self.path / CONFIG_FILE)
        return all(table in config for table in _TABLES) and (self.has_checkpoint or (self.path / _LOCK_FILE).exists())

    def _checked_for_run(self) -> bool:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.name} is a file; name a new folder for the run")
        if not self._is_ours():
            lock = self.path / _LOCK_FILE
            debris = {*partials_in(self.path), *([lock] if lock.is_file() and not lock.stat().st_size else [])}
            if {*self.path.glob("*")} - debris:
                raise InputError(f"{self.name} is not empty and holds no run; name a new folder")
            return False
        if not self._resume:
            raise InputError(
                f"{self.name} holds an earlier run; name a new folder, or go on with `marjapussi train --resume`"
            )
        if self.model_path.exists() and not self.has_checkpoint:  # no crash leaves this, and a restart would erase it
            raise InputError(f"{self.name} has a model but no checkpoint; begin a new run from it with --start-from")
        return True

    def stored_config(self) -> Config | None:
        """As it stands now, since a user may edit the budget there."""
        return load_config(self.path / CONFIG_FILE) if (self.path / CONFIG_FILE).is_file() else None

    def origin(self) -> Origin:
        """Of the run that it holds. Without that file, the model has the config that trained it."""
        if self.has_origin:
            return Origin.read(self.path / ORIGIN_FILE)
        from marjapussi_env.nn.model_file import MODEL_VERSION
        from marjapussi_env.nn.tensor_file import read_tensors

        try:
            trained = read_tensors(self.model_path, "model", MODEL_VERSION)[1]["provenance"]["config"]
        except (FileNotFoundError, InputError, KeyError):
            return Origin.of_release_1(load_config(self.path / CONFIG_FILE))
        config = validated(Config, trained).changed(report=load_config(self.path / CONFIG_FILE).report.model_dump())
        return Origin.of_release_1(config) if trained["version"] == 1 else Origin(config=config)

    def __enter__(self) -> Self:
        self.path.mkdir(parents=True, exist_ok=True)
        in_use = InputError(f"another trainer is using {self.name}; stop it, or name another folder")
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise in_use from None
        try:
            if self._checked_for_run() != self.holds_run:  # another trainer has come and gone
                raise in_use
        except InputError:
            self._lock.release()
            raise
        for leftover in [*partials_in(self.path), *partials_in(self.path / SNAPSHOTS)]:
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
    def has_origin(self) -> bool:
        return (self.path / ORIGIN_FILE).exists()

    @property
    def has_checkpoint(self) -> bool:
        return self.checkpoint_path.is_file()

    def begin(self, origin: Origin, config: Config, counters: Counters) -> None:
        """Mark the folder, write the config, and drop the snapshots that a dead run took after its last checkpoint."""
        origin.write(self.path / ORIGIN_FILE)
        stored = self.stored_config()
        if not stored or stored.to_toml() != config.to_toml():  # or else a user's comments in it may stay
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
