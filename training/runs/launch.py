"""Starting or resuming a run. Everything that can be refused is refused before a file is written."""

import os
import shlex
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from marjapussi_env.agents.loading import MODEL_FILE, load_agent
from marjapussi_env.support.checks import InputError, shown

from ..config import Config, load_config
from ..parallel.torchrun import is_leader
from .checkpoint import Counters, read_checkpoint
from .folder import RunFolder, new_folder, stored_config
from .metrics import Figures, read_metrics
from .start import as_started, starting_model

# A resumed run may be given more time or other hardware. Anything else would make it another run.
_FREE_ON_RESUME = {"minutes", "steps", "cores", "processes", "device", "precision", "report"}


@dataclass(frozen=True)
class Run:
    folder: Path
    config: Config
    steps: int
    seconds: float
    stopped_by: int | None  # the signal, if one came before the budget was spent
    win_rates: dict[str, tuple[float, float, float]]  # of the finished model, by baseline, with intervals

    @property
    def model(self) -> Path:
        return self.folder / MODEL_FILE

    @property
    def resume_command(self) -> str:
        return shlex.join(["marjapussi", "train", "--resume", "--out", str(self.folder)])


def _chosen_config(
    given: Config | str | os.PathLike[str] | None, stored: Config | None, changes: dict[str, Any]
) -> Config:
    if given is None:
        rules = changes.get("rules")
        given = stored or ("quick_3p" if isinstance(rules, dict) and rules.get("players") == 3 else "quick_4p")
    if not isinstance(given, Config | str | os.PathLike):
        raise InputError(f"a config is a Config, a TOML file or a preset's name, not {shown(given)}")
    return (given if isinstance(given, Config) else load_config(given)).changed(**changes)


def _check_same_run(config: Config, stored: Config, out: Path) -> None:
    ours, theirs = (each.model_dump(exclude=_FREE_ON_RESUME) for each in (config, stored))
    for key, value in ours.items():
        table, other = (value, theirs[key]) if isinstance(value, dict) else ({"": value}, {"": theirs[key]})
        for name in (name for name in table if table[name] != other[name]):
            setting = f"{key}.{name}".rstrip(".")
            raise InputError(
                f"{out} has {setting} = {other[name]!r}, not {table[name]!r}; resume it with its own settings"
            )


def _check_budget(config: Config, stored: Config, counters: Counters) -> None:
    """`--steps 1000` on a longer run was probably meant as so many more, and would only overwrite its budget."""
    for name, spent in (("steps", counters.steps), ("minutes", counters.seconds / 60)):
        budget = getattr(config, name)
        if budget not in (None, getattr(stored, name)) and budget < spent:
            raise InputError(f"the run has had {round(spent, 2):,} {name} already; --{name} is its total, so give more")


def _win_rates(folder: Path) -> dict[str, tuple[float, float, float]]:
    last = next(iter(deque(read_metrics(folder), maxlen=1)), {})
    baselines = [name.removeprefix("win_rate/") for name in last if name.startswith("win_rate/")]
    return {name: (last[f"win_rate/{name}"], last[f"ci_low/{name}"], last[f"ci_high/{name}"]) for name in baselines}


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
    figures. Under torchrun, ranks other than the first return None.
    """
    if resume and out is None:
        raise InputError("--resume needs --out, the folder of the run")
    leads = is_leader()
    folder = RunFolder(Path(out), resume) if leads and out is not None else None
    stored = stored_config(folder.path) if folder else None
    config = _chosen_config(config, stored, changes)

    from ..parallel.devices import pick_device
    from ..parallel.processes import joined
    from .loop import run
    from .parts import build_learner
    from .trainer import Start, Trainer

    hardware = pick_device(config.device), config.cores, config.processes
    if not leads:
        with joined(*hardware) as ranks:
            run(Trainer(ranks.from_leader(None), ranks), None)
        return None

    resumed = folder is not None and folder.has_checkpoint
    model = None if resumed else starting_model(config)
    config = as_started(config, model, stored if resumed else None)
    if folder and stored:
        _check_same_run(config, stored, folder.path)
    for spec in (*config.play.opponents, *config.play.partners, *config.report.baselines):
        load_agent(spec, config.variant)
    build_learner(config, model, hardware[0])

    with folder or RunFolder(new_folder(config.variant.players), resume=False) as folder:
        fresh = Counters(started_from=model.sha256 if model else None), None
        counters, tensors = read_checkpoint(folder.checkpoint_path) if folder.has_checkpoint else fresh
        _check_budget(config, stored or config, counters)
        folder.begin(config, counters)
        with joined(*hardware) as ranks:
            trainer = Trainer(ranks.from_leader(Start(config, model, counters, tensors)), ranks)
            stopped_by = run(trainer, folder, progress)
    return Run(
        folder.path, config, trainer.counters.steps, trainer.counters.seconds, stopped_by, _win_rates(folder.path)
    )
