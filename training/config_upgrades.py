"""Upgrading a stored config of an older version, so that it keeps its meaning."""

from typing import Any

from marjapussi_env.support.importing import names_function

Tables = dict[str, dict[str, Any]]

# What a key that is left out means, where that is not today's default.
_VERSION_2: Tables = {
    "play": {"games": 512, "horizon": 32, "random_scores": 0.5},
    "ppo": {"kept_share": 1.0, "adam_momentum": 0.9, "averaging": 0.0, "value_weight": 2.0},
}
_VERSION_1: Tables = {
    "network": {"factory": "observation"},
    "play": _VERSION_2["play"],
    "ppo": {**_VERSION_2["ppo"], "barrier_start": 0.0, "barrier_end": 0.0},
}
OLD_DEFAULTS = {1: _VERSION_1, 2: _VERSION_2}


def upgraded_config(data: dict[str, Any], version: int) -> dict[str, Any]:
    """The settings of an older `version`, with that version's defaults written out."""
    data = dict(data)
    for name, defaults in OLD_DEFAULTS[version].items():
        comes_from_model = name == "network" and data.get("start_from") is not None
        if isinstance(given := data.get(name, {}), dict) and not comes_from_model:
            data[name] = {**defaults, **given}
    # Version 2 stored `blocks` beside a user's factory too, where it had no effect.
    if isinstance(network := data.get("network"), dict) and names_function(network.get("factory")):
        data["network"] = {key: value for key, value in network.items() if key != "blocks"}
    return data
