"""Starting or resuming a run."""

import logging
import os
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from marjapussi_env.nn.architecture import BUILT_IN
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.run_folder import MODEL_FILE, Metrics, read_metrics, win_rates_in
from marjapussi_env.support.shell import command_line

from ..config import Config, NetworkConfig
from ..parallel.torchrun import is_leader
from .folder import RunFolder, new_folder
from .plan import plan_new_run, plan_resumed_run, requested_config
from .signals import held_back

if TYPE_CHECKING:
    from .trainer import Trainer

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """A finished or stopped run."""

    folder: Path
    config: Config
    steps: int
    seconds: float
    stopped_by: int | None  # the signal, if one came before the budget was spent
    win_rates: dict[str, tuple[float, float, float]]  # of the finished model, by baseline, with intervals
    device: str  # of the first rank

    @property
    def model(self) -> Path:
        return self.folder / MODEL_FILE

    @property
    def resume_command(self) -> str:
        return command_line("marjapussi", "train", "--resume", "--out", self.folder)


def _follow() -> None:
    """Take part as a further rank. It reads no config and no folder, since it may be on another machine."""
    from ..parallel.devices import torch_defaults
    from ..parallel.processes import joined
    from .loop import follow

    with torch_defaults(), joined(None) as ranks:
        follow(ranks)


def _check_width_applies(trainer: "Trainer", changes: dict[str, Any]) -> None:
    """Refuse a `network.width` that was meant for the critic, if the critic takes the width of the user's features."""
    network, actual = trainer.config.network, trainer.learner.critic.seen.in_features
    changed = dict(changes.get("network", {}))
    network_replaced = "factory" in changed or "start_from" in changes
    asked = "width" in changed or (not network_replaced and network.width != NetworkConfig().width)
    if network.factory not in BUILT_IN and asked and network.width != actual:
        raise InputError(
            f"the critic is as wide as the features of {network.factory}, {actual}; leave out network.width"
        )


def _lead(
    config: Config,
    changes: dict[str, Any],
    folder: RunFolder | None,
    resume: bool,
    progress: Callable[[Metrics], object] | None,
) -> Run:
    """Plan the run, join the ranks and build the trainer. Only when all that has worked is the folder written."""
    from ..parallel.devices import device_text, torch_defaults
    from ..parallel.processes import Hardware, joined
    from .loop import lead, run

    with ExitStack() as stack:
        stack.enter_context(torch_defaults())
        if folder and folder.holds_run:
            stack.enter_context(folder.locked())
            plan = plan_resumed_run(config, folder)
        else:
            plan = plan_new_run(config, changes)
        config = plan.config
        ranks = stack.enter_context(joined(Hardware(config.device, config.cores, config.processes)))
        trainer = lead(ranks, plan)

        if not (folder and folder.holds_run):
            _check_width_applies(trainer, changes)
            folder = folder or RunFolder(new_folder(config.variant.players), resume=False)
            stack.enter_context(folder.locked())
            if resume:
                _log.warning("There is no run in %s to resume, so a new one begins.", folder.name)
        folder.begin(plan.origin.with_modules(config), config, plan.counters.steps)
        precision = str(trainer.learner.dtype).removeprefix("torch.")
        processes = "1 process" if ranks.size == 1 else f"{ranks.size} processes"
        _log.info("Training %s on %s in %s, with %s.", folder.name, device_text(ranks.device), precision, processes)
        stopped_by = run(trainer, folder, progress)

    done, last = trainer.counters, deque(read_metrics(folder.path), maxlen=1)
    win_rates = win_rates_in(last[0]) if last else {}
    return Run(folder.name, config, done.steps, done.seconds, stopped_by, win_rates, str(ranks.device))


def train(
    config: Config | str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    resume: bool = False,
    progress: Callable[[Metrics], object] | None = None,
    **changes: Any,
) -> Run | None:
    """Train by self-play, and write `model.safetensors` in `out`, by default a new folder under `runs/`.

    `changes` are keys of the config, such as `minutes=5` or `rules={"players": 3}`. `progress` gets each update's
    metrics. Ctrl-C and SIGTERM have their usual effect once the run is saved. Under torchrun, ranks other than the
    first return None.
    """
    if resume and out is None:
        raise InputError("--resume needs --out, the folder of the run")
    with held_back():
        if not is_leader():
            _follow()
            return None
        folder = None if out is None else RunFolder(Path(out), resume)
        return _lead(requested_config(config, changes, folder), changes, folder, resume, progress)
