"""Resolving a request into the plan of a run, new or resumed. Nothing is written here."""

from dataclasses import dataclass
from typing import Any

from marjapussi_env.agents.loading import load_model_agent
from marjapussi_env.agents.mixtures import Mixture
from marjapussi_env.agents.spec import AgentSpec
from marjapussi_env.nn.architecture import BUILT_IN
from marjapussi_env.nn.model_file import Model
from marjapussi_env.nn.tensor_file import Tensors
from marjapussi_env.support.checks import InputError

from ..config import REWARDS, Config
from .agent_references import Reference, find_again, model_reference
from .behaviour import reward_fingerprint
from .checkpoint import Counters, read_checkpoint
from .fine_tuning import fine_tuning_config
from .folder import RunFolder
from .learner_setup import StartingWeights
from .origin import Origin, agent_names
from .resuming import resumed_config


@dataclass(frozen=True)
class Plan:
    """All that a rank needs to build its trainer. The leader makes it and sends it to the others."""

    config: Config
    origin: Origin
    counters: Counters
    start: StartingWeights | None = None
    tensors: Tensors | None = None  # of the checkpoint

    @property
    def agents(self) -> dict[str, AgentSpec | Mixture]:
        """The opponents, partners and baselines, by their names in the config."""
        return {name: self.origin.agents[name].pinned for name in agent_names(self.config)}


def _starting_model(config: Config, known: dict[str, Reference]) -> tuple[Model, dict[str, Reference]]:
    """The model of `start_from`, and a reference to it by that name.

    If `known` has such a reference, it must be that model. Naming the model's factory as `network.factory` allows its
    import.
    """
    name, factory = str(config.start_from), config.network.factory
    granted = {} if factory in BUILT_IN else {"network": factory}

    def load(spec: AgentSpec) -> Model:
        if "sample" in spec.options:
            raise InputError(f"start_from takes only a model's weights; leave out the option sample in {name}")
        return load_model_agent(spec, config.variant, **granted).model

    if name in known:
        spec = find_again(name, known[name], lambda spec: model_reference(spec, load(spec).sha256)).parsed
    else:
        spec = AgentSpec.parse(name)
    model = load(spec)
    return model, {name: model_reference(spec, model.sha256)}


def plan_new_run(config: Config, changes: dict[str, Any]) -> Plan:
    """The plan of a new run. `changes` are the keys of `config` that the caller gave beside a file or a preset."""
    model, start = None, None
    references: dict[str, Reference] = {}
    if config.start_from is not None:
        model, references = _starting_model(config, {})
        start = StartingWeights(model.network.state_dict(), model.chances)
        config = fine_tuning_config(config, model.blueprint.architecture, changes)
    origin = Origin(config=config, agents=references)
    origin.locate(config)
    if config.play.reward not in REWARDS:
        origin.reward = reward_fingerprint(config.play.reward, config.variant)
    return Plan(config, origin, Counters(run=origin.id, started_from=model.sha256 if model else None), start)


def plan_resumed_run(config: Config, folder: RunFolder) -> Plan:
    """The plan that goes on from the folder's checkpoint, or from the run's beginning if it has none."""
    origin, start = folder.origin(), None
    counters, tensors = read_checkpoint(folder.checkpoint_path) if folder.has_checkpoint else (Counters(), None)
    if folder.has_origin and counters.run not in (None, origin.id):
        raise InputError(f"the checkpoint in {folder.name} belongs to another run; put this run's own back")
    origin.id = counters.run = counters.run or origin.id
    config = resumed_config(config, origin.config, folder, counters)
    origin.import_modules()
    if tensors is None and config.start_from is not None:
        model, references = _starting_model(config, origin.agents)
        start, counters.started_from = StartingWeights(model.network.state_dict(), model.chances), model.sha256
        origin.agents |= references
    origin.locate(config)
    for name in agent_names(config):
        if any(spec.model and folder.would_replace(spec.model, counters.steps) for spec in origin.agents[name].specs()):
            raise InputError(f"this run would replace {name}, which it plays against; name a copy of that model")
    return Plan(config, origin, counters, start, tensors)
