"""Starting or resuming a run."""

import logging
import os
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from marjapussi_env.nn.architecture import BUILT_IN
from marjapussi_env.support.checks import InputError, shown
from marjapussi_env.support.run_folder import Metrics, read_metrics, win_rates_in

from ..config import Config, NetworkConfig, read_config
from ..parallel.torchrun import is_leader
from .folder import RunFolder, new_folder
from .result import Run
from .saved_mixtures import with_named_mixtures
from .signals import held_back

if TYPE_CHECKING:
    from .trainer import Trainer

_log = logging.getLogger(__name__)


def requested_config(given: object, changes: dict[str, Any], folder: RunFolder | None) -> Config:
    """The given config with the `changes`. Without one, it is the config of the run in `folder`, or the defaults."""
    if given is None:
        given = (folder.stored_config or folder.origin().config) if folder and folder.holds_run else Config()
    elif isinstance(given, str | os.PathLike):
        # The defaults of an older config version depend on whether the run starts from a model.
        given = read_config(given, {key: changes[key] for key in changes.keys() & {"start_from"}})
    if not isinstance(given, Config):
        raise InputError(f"a config is a Config, a TOML file or a preset's name, not {shown(given)}")
    return given.changed(**changes)


def _follow() -> None:
    """Take part as any rank but the leader. Such a rank reads no config and no folder: it may be on another machine."""
    from ..parallel.devices import torch_defaults
    from ..parallel.processes import joined
    from .loop import follow

    with torch_defaults(), joined(None) as ranks:
        follow(ranks)


def _check_settings_apply(trainer: "Trainer", changes: dict[str, Any]) -> None:
    """Refuse settings of a new run that its network, now that it is built, would leave without effect."""
    network, critic = trainer.config.network, trainer.learner.critic
    if trainer.config.ppo.hidden_cards_weight and critic.trunk is not None:
        raise InputError(
            f"ppo.hidden_cards_weight trains a network's features, and {network.factory} returns none; "
            "return (logits, values, features), or leave that key out"
        )
    changed, width = dict(changes.get("network", {})), critic.seen.in_features
    # A width that the config has for a network that `changes` replaces was not meant for this one.
    network_replaced = "factory" in changed or "start_from" in changes
    asked = "width" in changed or (not network_replaced and network.width != NetworkConfig().width)
    if network.factory not in BUILT_IN and asked and network.width != width:
        raise InputError(
            f"the critic is as wide as the features of {network.factory}, {width}; leave out network.width"
        )


def _lead(
    config: Config,
    changes: dict[str, Any],
    folder: RunFolder | None,
    resume: bool,
    progress: Callable[[Metrics], object] | None,
) -> Run:
    """Run as the leader: plan, join the ranks, build the trainer, and only then write the folder and train."""
    from ..parallel.devices import device_text, torch_defaults
    from ..parallel.processes import Hardware, joined
    from .loop import run
    from .plan import plan_new_run, plan_resumed_run
    from .trainer import Trainer

    with ExitStack() as stack:
        stack.enter_context(torch_defaults())
        if folder and folder.holds_run:
            stack.enter_context(folder.locked())
            plan = plan_resumed_run(config, folder)
        else:
            plan = plan_new_run(config, changes)
        config = plan.config
        ranks = stack.enter_context(joined(Hardware(config.device, config.cores, config.processes)))
        trainer = Trainer(ranks.from_leader(plan), ranks)

        if not (folder and folder.holds_run):
            _check_settings_apply(trainer, changes)
            folder = folder or RunFolder(new_folder(config.variant.players), resume=False)
            stack.enter_context(folder.locked())
            if resume:
                _log.warning("There is no run in %s to resume, so a new one begins.", folder.name)
        plan.origin.note_modules(config)
        folder.begin(plan.origin, config, plan.counters.steps)
        device, precision = device_text(ranks.device), trainer.learner.precision
        processes = "1 process" if ranks.size == 1 else f"{ranks.size} processes"
        _log.info("Training %s on %s in %s, with %s.", folder.name, device, precision, processes)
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
        changes = with_named_mixtures(changes, out)
        return _lead(requested_config(config, changes, folder), changes, folder, resume, progress)
