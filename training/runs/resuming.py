"""The config of a resumed run, which must be the one that it began with but for its budget, hardware and reports."""

from collections.abc import Iterator

from marjapussi_env.support.checks import InputError
from marjapussi_env.support.run_folder import CONFIG_FILE

from ..config import Config
from ..config_upgrades import OLD_DEFAULTS
from .checkpoint import Counters
from .fine_tuning import GENTLE
from .folder import RunFolder

_MAY_CHANGE = {"version", "minutes", "steps", "stages", "cores", "processes", "device", "precision", "report"}


def _differences(ours: object, theirs: object, key: str = "") -> Iterator[str]:
    """A text for each dotted key whose value differs between two nested dicts."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for name in {**ours, **theirs}:
            yield from _differences(ours.get(name), theirs.get(name), f"{key}.{name}".lstrip("."))
    elif ours != theirs:
        yield f"{key} = {ours!r}, not {theirs!r}"


def _changes(first: Config, config: Config) -> str:
    """The differences in the settings that a resume may not change, as text. Empty if there are none."""
    return "; ".join(_differences(first.model_dump(exclude=_MAY_CHANGE), config.model_dump(exclude=_MAY_CHANGE)))


def _with_defaults_of(first: Config, config: Config) -> Config:
    """The config, with unset keys filled in where the run's `first` config got them from other defaults.

    Those are a fine-tune's defaults, and those of the config version that began the run.
    """
    had, given = first.model_dump(), config.model_dump(exclude_unset=True)
    candidates = list(OLD_DEFAULTS.values())
    if first.start_from is not None:
        from_model = {key: value for key, value in had["network"].items() if key != "critic_blocks"}
        candidates += [GENTLE, {"network": from_model}, {"play": {"horizon": Config().play.horizon}}]
    tables: dict[str, dict[str, object]] = {}
    for defaults in candidates:
        for table, keys in defaults.items():
            for key, value in keys.items():
                if key not in given.get(table, {}) and had[table].get(key) == value:
                    tables.setdefault(table, {})[key] = value
    return config.changed(**tables)


def resumed_config(config: Config, first: Config, folder: RunFolder, spent: Counters) -> Config:
    """The requested `config`, completed and checked against the run's `first` one and what the run has `spent`."""
    stored = folder.stored_config or first
    if edits := _changes(first, stored):
        raise InputError(f"{folder.name / CONFIG_FILE} has been edited: the run began with {edits}; put that back")
    config = _with_defaults_of(first, config)
    if others := _changes(first, config):
        raise InputError(f"{folder.name} has {others}; resume it with its own settings, which --resume --out finds")
    # `--steps 1000` on a longer run was probably meant as so many more, and would only overwrite its budget.
    for name, amount in (("steps", spent.steps), ("minutes", spent.seconds / 60)):
        budget = getattr(config, name)
        if budget not in (None, getattr(stored, name)) and budget < amount:
            raise InputError(
                f"the run has had {round(amount, 2):,} {name} already; --{name} is its total, so give more"
            )
    return config
