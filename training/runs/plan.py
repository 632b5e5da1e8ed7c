"""Deciding what a run is, new or resumed. Everything that can be refused is refused here, and nothing is written."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from marjapussi_env.support.checks import InputError, shown

from ..config import Config, load_config
from .checkpoint import Counters
from .folder import CONFIG_FILE, RunFolder
from .origin import Origin
from .pinned_agents import Pin, found
from .start import GENTLE_PLAY, as_started, starting_model

if TYPE_CHECKING:
    from marjapussi_env.nn.model_file import Model

GivenConfig = Config | str | os.PathLike[str] | None


@dataclass(frozen=True)
class Plan:
    config: Config
    stored: Config  # as the folder had it before
    origin: Origin
    model: "Model | None"  # to start from
    agents: dict[str, Pin]

    def check_checkpoint(self, counters: Counters, folder: RunFolder) -> None:
        if folder.has_origin and counters.run not in (None, self.origin.id):
            raise InputError(f"the checkpoint in {folder.name} belongs to another run; put this run's own back")
        # `--steps 1000` on a longer run was probably meant as so many more, and would only overwrite its budget.
        for name, spent in (("steps", counters.steps), ("minutes", counters.seconds / 60)):
            budget = getattr(self.config, name)
            if budget not in (None, getattr(self.stored, name)) and budget < spent:
                raise InputError(
                    f"the run has had {round(spent, 2):,} {name} already; --{name} is its total, so give more"
                )


def chosen_config(given: GivenConfig, folder: RunFolder | None, changes: dict[str, Any]) -> Config:
    if given is None and folder and folder.holds_run:
        given = folder.stored_config() or folder.origin().config
    if given is None:
        rules = changes.get("rules")
        given = "quick_3p" if isinstance(rules, dict) and rules.get("players") == 3 else "quick_4p"
        if changes.get("start_from") is not None:
            given = load_config(given).changed(play=GENTLE_PLAY)
    if not isinstance(given, Config | str | os.PathLike):
        raise InputError(f"a config is a Config, a TOML file or a preset's name, not {shown(given)}")
    return (given if isinstance(given, Config) else load_config(given)).changed(**changes)


def _first_model(config: Config, pins: dict[str, Pin]) -> tuple["Model | None", dict[str, Pin]]:
    """The model to start from, and its pin. A run that died before its first checkpoint needs the same one again."""
    if config.start_from is None:
        return None, {}
    models: dict[str, Any] = {}

    def hash_of(name: str) -> str | None:
        models[name] = starting_model(config.changed(start_from=name))
        return models[name].sha256

    pin = found(config.start_from, pins.get(config.start_from), hash_of)
    return models[pin.spec], {config.start_from: pin}


def _resumed(config: Config, folder: RunFolder) -> tuple[Config, Config, Origin]:
    origin = folder.origin()
    stored = folder.stored_config() or origin.config
    if edits := origin.differences(stored):
        raise InputError(f"{folder.name / CONFIG_FILE} has been edited: the run began with {edits}; put that back")
    config = origin.with_its_defaults(as_started(config, None, origin.config))
    if others := origin.differences(config):
        raise InputError(f"{folder.name} has {others}; resume it with its own settings, which --resume --out finds")
    origin.import_modules()
    return config, stored, origin


def planned(config: Config, folder: RunFolder | None) -> Plan:
    from ..parallel.devices import pick_device
    from .parts import build_learner

    device = pick_device(config.device)
    if folder and folder.holds_run:
        config, stored, origin = _resumed(config, folder)
        model, first = (None, {}) if folder.has_checkpoint else _first_model(config, origin.agents)
    else:
        model, first = _first_model(config, {})
        config = stored = as_started(config, model, None)
        origin = Origin(config=config)
    agents = origin.find_agents(config)
    build_learner(config, model, device)
    return Plan(config, stored, origin.completed(config, agents | first), model, agents)
