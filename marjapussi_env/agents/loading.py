"""Loading an agent from its name, its path or its factory."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard, cast

from ..game.game import Game
from ..game.rules import GameRules, checked_rules
from ..nn.errors import NotGrantedError
from ..nn.shipped import SHIPPED, shipped_names, shipped_path, shipped_paths
from ..support.checks import InputError, known_keys, nearest, seed_key, shown
from ..support.importing import names_function, search_path
from ..support.run_folder import MODEL_FILE
from .base import Agent, BatchAgent
from .baselines import HeuristicAgent, RandomAgent, RolloutAgent
from .expert import SearchAgent
from .factories import AgentError, Factory, is_agent
from .mixture_agent import MixtureAgent
from .mixtures import Mixture, mixture_of
from .policy import PolicyAgent
from .runner import name_of
from .spec import EXPERT, AgentSpec, holds_model

if TYPE_CHECKING:
    from .model import ModelAgent

GRAPH_SUFFIX = ".onnx"
BASELINES: dict[str, Callable[[int | None], BatchAgent]] = {
    "random": RandomAgent,
    "heuristic": HeuristicAgent,
    "rollout": RolloutAgent,
}
Named = str | os.PathLike[str] | AgentSpec
Spec = Named | Agent | Factory | Mixture


def is_named(spec: object) -> TypeGuard[Named]:
    """Whether an agent is given by its name or path, and not as an object."""
    return isinstance(spec, str | os.PathLike | AgentSpec)


def _quoted(spec: object) -> str:
    return shown(str(spec) if is_named(spec) else spec)


def model_path(name: str, rules: GameRules) -> Path:
    """The model file at a path or in the run folder there, or the shipped one."""
    if name in SHIPPED:
        return shipped_path(name, rules)
    path = Path(os.path.expanduser(name))
    if path.is_dir() and not (path / MODEL_FILE).is_file():
        raise InputError(f"the folder {path} has no {MODEL_FILE}; name a run folder or a model file")
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"there is no model file or run folder at {path}")
    return path / MODEL_FILE if path.is_dir() else path


def files_of(*specs: Spec | None) -> list[Path]:
    """The paths that these agents may read: their models, their mixtures' files, and whatever their options name."""
    paths = []
    for mixture in filter(None, map(mixture_of, specs)):
        mixture.shares()  # refuses a mixture that contains itself
        paths += [Path(os.path.expanduser(mixture.name)), *files_of(*mixture)]
    for spec in (AgentSpec.of(each) for each in specs if is_named(each)):
        if spec.model in SHIPPED:
            paths += shipped_paths()
        elif spec.model:
            model = Path(os.path.expanduser(spec.model))
            paths += [model, model / MODEL_FILE]
        paths += [Path(os.path.expanduser(value)) for key, value in spec.written if key != "model"]
    return [path for path in paths if os.path.isfile(path)]


def _model_agent(name: str, rules: GameRules, seed: int | None, options: dict[str, Any]) -> "ModelAgent":
    known_keys("option for a model", options, ["sample", "network", "device"])
    path = model_path(name, rules)
    from ..nn.model_file import load_model
    from .model import ModelAgent

    model = load_model(path, rules, options.get("network"))
    return ModelAgent(model, name, options.get("sample", False), seed, options.get("device", "cpu"))


def _graph_agent(name: str, rules: GameRules, seed: int | None, options: dict[str, Any]) -> BatchAgent:
    known_keys("option for a graph", options, ["sample", "network"])
    from ..nn.graph_file import load_graph
    from .graph import GraphAgent

    graph = load_graph(Path(os.path.expanduser(name)), options.get("network"))
    return GraphAgent(graph, name, rules, options.get("sample", False), seed)


def _is_graph(name: str) -> bool:
    return name.lower().endswith(GRAPH_SUFFIX) and not os.path.isdir(os.path.expanduser(name))


def _searching(
    policy: object, named: object, rules: GameRules, seed: int | None, options: dict[str, Any]
) -> SearchAgent:
    if not isinstance(policy, PolicyAgent):
        raise InputError(f"expert searches a model or a PolicyAgent, and {_quoted(named)} is neither")
    return SearchAgent(policy, rules, seed, **options)


@dataclass(frozen=True)
class _ExpertFactory(Factory):
    """A factory of experts. Each searches a new policy from a user's factory, since no instance may play two seats."""

    policies: Factory

    def function(self) -> Any:
        return self.policies.function()

    @property
    def importable(self) -> bool:
        return self.policies.importable

    def __call__(self, seed: int | None) -> Agent:
        return _searching(self.policies(seed), self.policies.name, self.rules, seed, self.options)


def _expert(spec: AgentSpec, rules: GameRules, seed: int | None, given: dict[str, Any]) -> BatchAgent | Factory:
    options = {**spec.options, "model": AgentSpec(spec.policy), **given}
    of_model = ("network", "device")
    known_keys("option for expert", options, ["model", *of_model, "worlds", "moves", "evidence", "tricks", "stakes"])
    model = options.pop("model")
    policy = _found(model, rules, seed, {key: options.pop(key) for key in of_model if key in options})
    if isinstance(policy, Factory):
        return _ExpertFactory(EXPERT, rules, options, policy.search_path, policy)
    return _searching(policy, model, rules, seed, options)


def _mixture_agent(mixture: Mixture, rules: GameRules, seed: int | None) -> MixtureAgent:
    members: list[tuple[str, Agent | Factory, float]] = []
    for member, share in mixture.shares().items():
        try:
            source = resolve(member, rules, seed, {})
        except AgentError:
            raise
        except InputError as error:
            raise InputError(f"{mixture.name}: {error}") from None
        if isinstance(source, MixtureAgent):
            members += zip(source.names, source.sources, [share * each for each in source.weights], strict=True)
        else:
            members.append((str(member) if is_named(member) else name_of(source), source, share))
    return MixtureAgent(mixture.name, members, seed)


def resolve(spec: Spec, rules: GameRules, seed: int | None, options: dict[str, Any]) -> Agent | Factory:
    """Load an agent. For `module:factory`, return the factory itself, since the arena may need many instances."""
    try:
        return _found(spec, rules, seed, options)
    except NotGrantedError as error:
        granted = AgentSpec.of(cast("Named", spec))  # an agent object loads no file
        for key, value in {**options, "network": error.factory}.items():
            granted = granted.with_option(key, value)
        raise InputError(f"{error}; if you trust that code, write {granted}") from None


def _found(given: Spec, rules: GameRules, seed: int | None, options: dict[str, Any]) -> Agent | Factory:
    if mixture := mixture_of(given):
        known_keys("option for a mixture", options, [])
        return _mixture_agent(mixture, rules, seed)
    if not is_named(given):
        if not (is_agent(given) or isinstance(given, Factory)):
            raise InputError(f"an agent is a name, a path or an object with act(view), not {shown(given)}")
        known_keys("option for an agent object", options, [])
        if isinstance(given, BatchAgent):
            given.check_views(Game(rules).view(0).as_batch())  # it may be made for another game or table size
        for member in given.sources if isinstance(given, MixtureAgent) else ():
            _found(member, rules, seed, {})
        return cast("Agent | Factory", given)
    spec = AgentSpec.of(given)
    if spec.name == EXPERT:
        return _expert(spec, rules, seed, options)
    name, options = spec.name, {**spec.options, **options}
    if name in BASELINES:
        known_keys(f"option for {name}", options, [])
        return BASELINES[name](seed)
    if _is_graph(name):
        return _graph_agent(name, rules, seed, options)
    if name in SHIPPED or holds_model(name) or isinstance(given, os.PathLike):
        return _model_agent(name, rules, seed, options)
    if names_function(name):
        factory = Factory(name, rules, options, search_path())
        factory.function()
        return factory
    if os.path.exists(name) or re.search(r"[/\\]|\.safetensors$", name):
        return _model_agent(name, rules, seed, options)
    known = [*BASELINES, *shipped_names(rules), EXPERT]
    near = nearest(name, known)
    fix = f"did you mean {near!r}?" if near else f"use {', '.join(known)}, a model's path or module:factory"
    raise InputError(f"unknown agent {shown(name)}; {fix}")


def load_agent(spec: Spec, rules: GameRules | None = None, seed: int | None = 0, **options: Any) -> Any:
    """Load a built-in agent by name, a model file, a run folder, an ONNX graph, a mixture or `module:factory`.

    An agent object is returned as it is. In text, options follow commas: `runs/a,sample=true`.
    """
    seed_key(seed)
    found = resolve(spec, checked_rules(rules), seed, options)
    return found(seed) if isinstance(found, Factory) else found


def load_model_agent(spec: Spec, rules: GameRules, **options: Any) -> "ModelAgent":
    """A model as an agent, for uses that need its winning chances as well as its moves. Other agents are refused."""
    agent = load_agent(spec, rules, **options)
    from .model import ModelAgent

    if not isinstance(agent, ModelAgent):
        raise InputError(f"{_quoted(spec)} is not a model; name a model file, a run folder or pretrained")
    return agent
