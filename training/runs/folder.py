"""Writing a run's folder. Every file but the append-only logs is replaced atomically, so a run may die at any time."""

import itertools
import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import Timeout

from marjapussi_env.support import run_folder as layout
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.files import holds_data, open_text, partials_in, write_atomically
from marjapussi_env.support.locks import acquired_lock
from marjapussi_env.support.validation import validated

from ..config import Config, load_config
from .origin import ORIGIN_KIND, Origin
from .upgrades import is_whole_config, rebuilt_origin, upgraded_origin

RUNS = Path("runs")  # where a run goes unless it is given a folder
_LOCK_FILE, _LEASE_FILE = ".lock", ".trainer-lease"
_MAX_TEXT = 1_000_000  # characters of an origin or a config that are read


def new_folder(players: int, parent: Path = RUNS) -> Path:
    """Make a folder that is named for the table size and the time."""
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


def _text_of(path: Path) -> str:
    if not path.is_file():
        return ""
    with open_text(path) as file:
        return file.read(_MAX_TEXT)


class InUseError(InputError):
    """Another trainer holds the folder's lock."""


class _Folder(ABC):
    """The folder of a run. It must be missing, empty or, with `resume`, hold a run; any other is refused."""

    def __init__(self, name: Path, resume: bool) -> None:
        self.name, self.path, self._resume = name, name.absolute(), resume  # users' code may change directory
        self.model_path, self.checkpoint_path = self.path / layout.MODEL_FILE, self.path / layout.CHECKPOINT_FILE
        self._config_path, self._origin_path = self.path / layout.CONFIG_FILE, self.path / layout.ORIGIN_FILE
        self.holds_run = self._check_for_run()

    @property
    def has_checkpoint(self) -> bool:
        return self.checkpoint_path.is_file()

    @property
    def _is_trainers(self) -> bool:
        return f'"{ORIGIN_KIND}"' in _text_of(self._origin_path) or (
            is_whole_config(_text_of(self._config_path)) and (self.has_checkpoint or (self.path / _LOCK_FILE).exists())
        )

    @property
    def _is_writers(self) -> bool:
        """Whether a `RunWriter` made it: it has a log in our format, but none of the trainer's own files."""
        log, trainers_files = (
            self.path / layout.METRICS_FILE,
            (self._origin_path, self._config_path, self.checkpoint_path),
        )
        if not log.is_file() or any(path.exists() for path in trainers_files):
            return False
        return not holds_data(log) or any(layout.read_metrics(self.path))

    @abstractmethod
    def _check_for_run(self) -> bool:
        """Whether the folder holds a run to resume. A folder that cannot be used raises an `InputError`."""

    def _check_empty(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.name} is a file; name a new folder for the run")
        lock, leftovers = self.path / _LOCK_FILE, {*partials_in(self.path), self.path / _LEASE_FILE}
        if lock.is_file() and not lock.stat().st_size:
            leftovers.add(lock)
        if {*self.path.glob("*")} - leftovers:
            raise InputError(f"{self.name} is not empty and holds no run; name a new folder")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make the folder if it is missing, and keep other trainers out of it."""
        self.path.mkdir(parents=True, exist_ok=True)
        in_use = InUseError(f"another trainer is using {self.name}; stop it, or name another folder")
        try:
            lock = acquired_lock(self.path / _LOCK_FILE, self.path / _LEASE_FILE)
        except Timeout:
            raise in_use from None
        try:
            if self._check_for_run() != self.holds_run:  # another trainer has come and gone
                raise in_use
            yield
        finally:
            lock.release()

    def _snapshots_after(self, steps: int) -> list[Path]:
        return [path for taken_at, path in layout.snapshots_by_steps(self.path).items() if taken_at > steps]

    def discard_after(self, steps: int) -> None:
        """Delete the snapshots after `steps`, and the half-written files, that a dead run has left."""
        partials = [*partials_in(self.path), *partials_in(self.path / layout.SNAPSHOTS)]
        for leftover in [*partials, *self._snapshots_after(steps)]:
            leftover.unlink()

    def place_for_snapshot(self, steps: int) -> Path:
        """The path of the snapshot at `steps`, in a folder that exists."""
        path = layout.snapshot_path(self.path, steps)
        path.parent.mkdir(exist_ok=True)
        return path


class WriterFolder(_Folder):
    """The folder of a `RunWriter`."""

    def _check_for_run(self) -> bool:
        if self._is_trainers:
            raise InputError(f"{self.name} holds a run of `marjapussi train`; name a new folder")
        if not self._is_writers:
            self._check_empty()
        elif not self._resume:
            raise InputError(f"{self.name} holds an earlier run; name a new folder, or go on with resume=True")
        return self._is_writers


class RunFolder(_Folder):
    """The folder of our trainer's run, which also holds its config, its origin and its checkpoint."""

    @property
    def has_origin(self) -> bool:
        return self._origin_path.exists()

    def _check_for_run(self) -> bool:
        if self._is_writers:
            raise InputError(f"{self.name} holds a RunWriter's run; name a new folder, and give this to --start-from")
        if not (is_run := self._is_trainers):
            self._check_empty()
        elif not self._resume:
            raise InputError(
                f"{self.name} holds an earlier run; name a new folder, or go on with `marjapussi train --resume`"
            )
        elif self.model_path.exists() and not self.has_checkpoint:  # no crash leaves this, and a restart would erase it
            raise InputError(f"{self.name} has a model but no checkpoint; begin a new run from it with --start-from")
        return is_run

    @cached_property
    def stored_config(self) -> Config | None:
        """The config that `config.toml` held before `begin`, or None. A user may have edited the budget there."""
        return load_config(self._config_path) if self._config_path.is_file() else None

    def origin(self) -> Origin:
        """What the run began with, from `origin.json` or, lacking that, from its model and config."""
        if not self.has_origin:
            return rebuilt_origin(self.path)
        try:
            return validated(Origin, upgraded_origin(json.loads(_text_of(self._origin_path))))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.name / layout.ORIGIN_FILE}: {error}") from None

    def would_replace(self, model: str, steps: int) -> bool:
        """Whether going on from `steps` would replace or delete the model at this path."""
        ours = [self.path, self.model_path, *self._snapshots_after(steps)]
        return Path(model).resolve() in {path.resolve() for path in ours}

    def begin(self, origin: Origin, config: Config, steps: int) -> None:
        """Write the origin and the config, and delete what a dead run left after its checkpoint at `steps`."""
        if not self.has_origin or self.origin() != origin:
            write_atomically(self._origin_path, origin.model_dump_json(indent=2, exclude_none=True) + "\n")
        if self.stored_config != config:  # otherwise a user's comments in it stay
            write_atomically(self._config_path, config.to_toml())
        self.discard_after(steps)
