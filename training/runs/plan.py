"""Resolving a request into the plan of a run, new or resumed. Nothing is written here."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from marjapussi_env.agents.loading import load_model_agent
from marjapussi_env.agents.spec import AgentSpec
from marjapussi_env.nn.architecture import BUILT_IN
from marjapussi_env.support.checks import InputError, shown

from ..config import REWARDS, Config, read_config
from .agent_references import Reference, find_again, model_reference
from .behaviour import reward_fingerprint
from .checkpoint import Counters, read_checkpoint
from .fine_tuning import check_suits_fine_tuning, fine_tuning_config
from .folder import RunFolder
from .origin import Origin
from .resuming import resumed_config

if TYPE_CHECKING:
    from marjapussi_env.nn.model_file import Model
    from marjapussi_env.nn.tensor_file import Tensors

GivenConfig = Config | str | os.PathLike[str] | None


@dataclass(frozen=True)
class Plan:
    """All that a rank needs to build its trainer. The leader makes it and sends it to the others."""

    config: Config
    origin: Origin
    model: "Model | None"  # to start from
    counters: Counters
    tensors: "Tensors | None"  # of the checkpoint

    @property
    def agents(self) -> dict[str, AgentSpec]:
        """The opponents, partners and baselines, by their names in the config."""
        names = [*self.config.play.opponents, *self.config.play.partners, *self.config.report.baselines]
        return {name: self.origin.agents[name].parsed for name in names}


def requested_config(given: GivenConfig, changes: dict[str, Any], folder: RunFolder | None) -> Config:
    """The given config with the `changes`. Without one, it is the config of the run in `folder`, or the defaults."""
    if given is None:
        given = (folder.stored_config() or folder.origin().config) if folder and folder.holds_run else Config()
    elif isinstance(given, str | os.PathLike):
        # What an old file leaves out depends on whether it starts from a model.
        given = read_config(given, {key: changes[key] for key in changes.keys() & {"start_from"}})
    elif not isinstance(given, Config):
        raise InputError(f"a config is a Config, a TOML file or a preset's name, not {shown(given)}")
    return given.changed(**changes)


def _starting_model(config: Config, known: dict[str, Reference]) -> tuple["Model", dict[str, Reference]]:
    """The model to start from, and the reference to it. Naming its factory as `network.factory` grants the import."""
    name, factory = str(config.start_from), config.network.factory
    granted = {} if factory in BUILT_IN else {"network": factory}

    def load(spec: AgentSpec) -> "Model":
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
    """`changes` are the keys of `config` that the caller gave beside a file or a preset."""
    model = None
    references: dict[str, Reference] = {}
    if config.start_from is not None:
        check_suits_fine_tuning(config, changes)
        model, references = _starting_model(config, {})
        config = fine_tuning_config(config, model.blueprint.architecture, changes)
    origin = Origin(config=config, agents=references).located(config)
    if config.play.reward not in REWARDS:
        origin = origin.model_copy(update={"reward": reward_fingerprint(config.play.reward, config.variant)})
    return Plan(config, origin, model, Counters(run=origin.id, started_from=model.sha256 if model else None), None)


def plan_resumed_run(config: Config, folder: RunFolder) -> Plan:
    origin, model = folder.origin(), None
    counters, tensors = read_checkpoint(folder.checkpoint_path) if folder.has_checkpoint else (Counters(), None)
    if folder.has_origin and counters.run not in (None, origin.id):
        raise InputError(f"the checkpoint in {folder.name} belongs to another run; put this run's own back")
    counters.run = counters.run or origin.id
    config = resumed_config(config, origin.config, folder, counters)
    origin.import_modules()
    if tensors is None and config.start_from is not None:  # it died before its first checkpoint
        model, references = _starting_model(config, origin.agents)
        origin, counters.started_from = origin.with_agents(references), model.sha256
    plan = Plan(config, origin.model_copy(update={"id": counters.run}).located(config), model, counters, tensors)
    for name, spec in plan.agents.items():
        if spec.model and folder.would_replace(spec.model, counters.steps):
            raise InputError(f"this run would replace {name}, which it plays against; name a copy of that model")
    return plan
