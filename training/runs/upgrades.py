"""Upgrading the run folders of older releases. `config_upgrades.py` does so for their configs."""

from pathlib import Path
from typing import Any

from marjapussi_env.agents.spec import AgentSpec
from marjapussi_env.nn.shipped import PRETRAINED
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.run_folder import CONFIG_FILE, MODEL_FILE
from marjapussi_env.support.validation import validated

from ..config import Config, load_config
from .agent_references import agent_reference
from .origin import ORIGIN_VERSION, Origin, agent_names


def upgraded_origin(data: Any) -> Any:
    """The contents of an `origin.json` in today's format. Version 1 kept a hash of each module beside its folder."""
    if not isinstance(data, dict) or data.get("version") == ORIGIN_VERSION:
        return data
    if data.get("version") != 1:
        raise InputError(f"this package cannot read its version {data.get('version')}; upgrade marjapussi-env")
    modules = data.get("modules", {})
    if isinstance(modules, dict):
        modules = {name: each.get("folder") if isinstance(each, dict) else each for name, each in modules.items()}
    return {**data, "version": ORIGIN_VERSION, "modules": modules}


def upgraded_weights(weights: dict[str, Any], guesses: bool) -> dict[str, Any]:
    """A checkpoint's weights under today's names. `guesses` tells whether the run has `ppo.hidden_cards_weight`.

    The layer that guesses the hidden cards was part of every critic, trained or not.
    """
    old, new = "critic.guess.", "loss.hidden_cards.guess."
    return {
        new + name.removeprefix(old) if name.startswith(old) else name: each
        for name, each in weights.items()
        if guesses or not name.startswith(old)
    }


def is_whole_config(text: str) -> bool:
    """Whether a config has every table, as the trainer writes it. Release 1 marked its folders in no other way."""
    return all(f"[{table}]" in text for table in ("rules", "network", "play", "ppo", "report"))


def rebuilt_origin(folder: Path) -> Origin:
    """The origin of a run without an `origin.json`, such as release 1's. Its model holds the config that trained it."""
    from marjapussi_env.nn.model_file import MODEL_VERSION
    from marjapussi_env.nn.tensor_file import read_tensors

    config = load_config(folder / CONFIG_FILE)
    try:
        trained = read_tensors(folder / MODEL_FILE, "model", MODEL_VERSION)[1]["provenance"]["config"]
    except (FileNotFoundError, InputError, KeyError):
        trained = None
    if trained:
        config = validated(Config, trained).changed(report=config.report.model_dump())
        if trained["version"] > 1:
            return Origin(config=config)
    # Release 1 shipped one model, so `pretrained` and `expert` meant that one.
    specs = {name: AgentSpec.parse(name) for name in [*agent_names(config), config.start_from] if name}
    agents = {
        name: agent_reference(spec.with_model("pretrained-v1"), config.variant)
        for name, spec in specs.items()
        if spec.model == PRETRAINED
    }
    return Origin(config=config, agents=agents)
