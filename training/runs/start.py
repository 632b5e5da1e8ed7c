"""What a run starts from: its network, new or a model's, and the settings that follow from that."""

from typing import TYPE_CHECKING

from marjapussi_env.agents.loading import load_model_agent
from marjapussi_env.nn.architecture import BUILT_IN
from marjapussi_env.support.checks import InputError

from ..config import Config

if TYPE_CHECKING:
    from marjapussi_env.nn.model_file import Model

# A trained model needs a gentle start, or it spends the run winning back what the first updates cost it.
GENTLE = {
    "learning_rate": 0.0002,
    "gae_lambda": 1.0,  # the critic is new, and trusting its values would mislead a policy that is better than it
    "weight_decay": 0.0,
    "entropy_start": 0.003,
    "entropy_end": 0.003,
    "barrier_start": 0.002,
    "barrier_end": 0.002,
}
# Most deals then end within a batch, so that few returns rest on that critic either.
GENTLE_PLAY = {"horizon": 64}
_OF_THE_MODEL = ("factory", "options", "width", "blocks")


def starting_model(config: Config) -> "Model | None":
    """Naming the model's factory as `network.factory` grants its import too."""
    if config.start_from is None:
        return None
    named = {} if config.network.factory in BUILT_IN else {"network": config.network.factory}
    return load_model_agent(config.start_from, config.variant, **named).model


def as_started(config: Config, model: "Model | None", stored: Config | None) -> Config:
    """The config with what `start_from` implies: that model's network, and gentle values for the keys left unset.

    A resumed run does not read the model again, and takes these from its `stored` config.
    """
    unset = [key for key in GENTLE if key not in config.ppo.model_fields_set]
    if config.start_from is not None and stored is not None:
        network = {key: getattr(stored.network, key) for key in _OF_THE_MODEL}
        return config.changed(network=network, ppo={key: getattr(stored.ppo, key) for key in unset})
    if model is None:
        return config
    asked, found = config.network, model.blueprint.architecture
    conflicts = asked.factory != found.factory or asked.options not in ({}, found.options)
    if asked.factory not in BUILT_IN and conflicts:
        raise InputError(
            f"{config.start_from} has the network {found.factory} with the options {found.options}, and not "
            f"{asked.factory} with {asked.options}; leave out network.factory and network.options, or start_from"
        )
    settings = found.options if found.size else {"options": found.options}
    return config.changed(network={"factory": found.factory, **settings}, ppo={key: GENTLE[key] for key in unset})
