"""Starting or resuming a run."""

import logging
import os
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from marjapussi_env.support.checks import InputError
from marjapussi_env.support.run_folder import MODEL_FILE, read_metrics
from marjapussi_env.support.shell import command_line

from ..config import Config
from ..parallel.torchrun import is_leader
from .checkpoint import Counters, read_checkpoint
from .folder import RunFolder, new_folder
from .metrics import Figures
from .plan import chosen_config, planned
from .signals import held_back

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    folder: Path
    config: Config
    steps: int
    seconds: float
    stopped_by: int | None  # the signal, if one came before the budget was spent
    win_rates: dict[str, tuple[float, float, float]]  # of the finished model, by baseline, with intervals
    device: str = "cpu"  # of the first rank

    @property
    def model(self) -> Path:
        return self.folder / MODEL_FILE

    @property
    def resume_command(self) -> str:
        return command_line("marjapussi", "train", "--resume", "--out", self.folder)


def _win_rates(folder: Path) -> dict[str, tuple[float, float, float]]:
    last = next(iter(deque(read_metrics(folder), maxlen=1)), {})
    baselines = [name.removeprefix("win_rate/") for name in last if name.startswith("win_rate/")]
    return {name: (last[f"win_rate/{name}"], last[f"ci_low/{name}"], last[f"ci_high/{name}"]) for name in baselines}


def _follow() -> None:
    """Other ranks read no config, and no folder: they may be on another machine."""
    from ..parallel.devices import torch_defaults
    from ..parallel.processes import joined
    from .loop import follow

    with torch_defaults(), joined(None) as ranks:
        follow(ranks)


def _lead(config: Config, folder: RunFolder | None, resume: bool, progress: Callable[[Figures], object] | None) -> Run:
    from ..parallel.devices import device_text, torch_defaults
    from ..parallel.processes import Hardware, joined
    from .loop import lead, run
    from .trainer import Start

    with torch_defaults():
        plan = planned(config, folder)
        config = plan.config
        with folder or RunFolder(new_folder(config.variant.players), resume=False) as folder:
            fresh = Counters(started_from=plan.model.sha256 if plan.model else None), None
            counters, tensors = read_checkpoint(folder.checkpoint_path) if folder.has_checkpoint else fresh
            plan.check_checkpoint(counters, folder)
            if resume and not folder.holds_run:
                _log.warning("There is no run in %s to resume, so a new one begins.", folder.name)
            counters.run = counters.run or plan.origin.id
            folder.begin(plan.origin.model_copy(update={"id": counters.run}), config, counters)
            with joined(Hardware(config.device, config.cores, config.processes)) as ranks:
                trainer = lead(ranks, plan.origin, Start(config, plan.model, counters, tensors, plan.agents))
                precision = str(trainer.learner.dtype).removeprefix("torch.")
                processes = f"{ranks.size} process{'es' * (ranks.size > 1)}"
                _log.info(
                    "Training %s on %s in %s, with %s.", folder.name, device_text(ranks.device), precision, processes
                )
                stopped_by = run(trainer, folder, progress)
    done = trainer.counters
    return Run(folder.name, config, done.steps, done.seconds, stopped_by, _win_rates(folder.path), str(ranks.device))


def train(
    config: Config | str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    resume: bool = False,
    progress: Callable[[Figures], object] | None = None,
    **changes: Any,
) -> Run | None:
    """Train by self-play, and write `model.safetensors` in `out`, by default a new folder under `runs/`.

    `changes` are keys of the config, such as `minutes=5` or `rules={"players": 3}`. `progress` gets each update's
    figures. Ctrl-C and SIGTERM have their usual effect once the run is saved. Under torchrun, ranks other than the
    first return None.
    """
    if resume and out is None:
        raise InputError("--resume needs --out, the folder of the run")
    with held_back():
        if not is_leader():
            _follow()
            return None
        folder = None if out is None else RunFolder(Path(out), resume)
        return _lead(chosen_config(config, folder, changes), folder, resume, progress)
