"""The settings of a run that starts from a model: that model's network, and gentle defaults."""

from typing import Any

from marjapussi_env.nn.architecture import BUILT_IN, Architecture
from marjapussi_env.support.checks import InputError

from ..config import Config

# A trained model needs a gentle start, or it spends the run winning back what the first updates cost it.
GENTLE: dict[str, dict[str, Any]] = {
    "play": {
        "horizon": 64,  # most deals end within a batch, so that few returns rest on the new critic
        "bid_bonus": 0.0,
    },
    "ppo": {
        "learning_rate": 0.0002,
        "gae_lambda": 1.0,  # the critic is new, and trusting its values would mislead a policy that is better than it
        "weight_decay": 0.0,
        "entropy_start": 0.003,
        "entropy_end": 0.003,
        "barrier_start": 0.002,
        "barrier_end": 0.002,
    },
}
_MAX_FINE_TUNING_RATE = 0.002


def _check_suits_fine_tuning(config: Config, changes: dict[str, Any]) -> None:
    """Refuse a config that was written for a new network, such as a run's `config.toml` or a strong preset.

    Its high learning rate counts as deliberate if `changes` sets it, or if the config itself names `start_from` and
    does not ask for a new network's entropy bonus too.
    """
    ppo = config.ppo
    inherited = ppo.model_fields_set - dict(changes.get("ppo", {})).keys()
    keys = [key for key, gentle in GENTLE["ppo"].items() if key in inherited and getattr(ppo, key) != gentle]
    too_fast = "learning_rate" in keys and ppo.learning_rate > _MAX_FINE_TUNING_RATE
    if too_fast and ("start_from" in changes or "entropy_start" in keys):
        raise InputError(
            f"this config is for a new network, and its learning rate of {ppo.learning_rate:g} would spoil "
            f"{config.start_from}; remove {', '.join(f'ppo.{key}' for key in keys)} from it for a gentle start, "
            "or give --set ppo.learning_rate=RATE to keep the others"
        )


def fine_tuning_config(config: Config, architecture: Architecture, changes: dict[str, Any]) -> Config:
    """The config with the model's `architecture`, and with gentle values for the keys that it leaves unset.

    `changes` are the keys that the caller gave beside a file or a preset. A setting that contradicts the model is
    refused.
    """
    _check_suits_fine_tuning(config, changes)
    size = architecture.options if architecture.factory in BUILT_IN else {}
    network = {"factory": architecture.factory, "options": {} if size else architecture.options, **size}
    asked = config.network.model_dump(exclude_unset=True)
    if conflicts := [key for key in network if key in asked and asked[key] != network[key]]:
        differences = " and ".join(f"network.{key} = {network[key]!r}, not {asked[key]!r}" for key in conflicts)
        keys = " and ".join(f"network.{key}" for key in conflicts)
        raise InputError(f"{config.start_from} has {differences}; leave out {keys}, or start_from")
    applying, given = config.model_dump(), config.model_dump(exclude_unset=True)  # not every game has every key
    gentle = {
        table: {key: value for key, value in keys.items() if key in applying[table].keys() - given.get(table, {})}
        for table, keys in GENTLE.items()
    }
    return config.changed(network={**dict(changes.get("network", {})), **network}, **gentle)
