"""From an agent's name to the agent."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..game.game import Game
from ..game.rules import Rules, checked_rules
from ..nn.errors import NotGrantedError
from ..nn.shipped import PRETRAINED, SHIPPED, shipped_path
from ..support.checks import InputError, known_keys, nearest, seed_key, shown
from ..support.importing import names_function, search_path
from .base import Agent, BatchAgent
from .factories import Factory, is_agent
from .heuristic import HeuristicAgent
from .policy import PolicyAgent
from .rollout import RolloutAgent
from .search import SearchAgent
from .uniform import RandomAgent

if TYPE_CHECKING:
    from .model import ModelAgent

EXPERT = "expert"
MODEL_FILE, SNAPSHOTS = "model.safetensors", "snapshots"  # in a run folder
GRAPH_SUFFIX = ".onnx"
BASELINES: dict[str, Callable[[int | None], BatchAgent]] = {
    "random": RandomAgent,
    "heuristic": HeuristicAgent,
    "rollout": RolloutAgent,
}
Spec = str | os.PathLike[str] | Agent | Factory


def _value(text: str) -> Any:
    """`true`, `32` and `0.5` mean what they do in JSON, and anything else is text."""
    try:
        return json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except (ValueError, RecursionError):
        return text


def split_spec(text: str) -> tuple[str, dict[str, Any]]:
    """A name and the options after its commas. A path with commas in it stays whole."""
    parts = text.split(",")
    kept = next((n for n in range(len(parts), 1, -1) if os.path.exists(",".join(parts[:n]))), 1)
    options = {}
    for part in parts[kept:]:
        key, equals, value = (piece.strip() for piece in part.partition("="))
        if not (key and equals):
            raise InputError(f"in {text!r}, the option {part!r} must have the form name=value")
        options[key] = _value(value)
    return ",".join(parts[:kept]), options


def model_path(name: str, players: int) -> Path:
    """The model file at a path or in the run folder there, or the shipped one."""
    if name in SHIPPED and not holds_model(name):
        return shipped_path(name, players)
    path = Path(os.path.expanduser(name))
    if path.is_dir() and not (path / MODEL_FILE).is_file():
        raise InputError(f"the folder {path} has no {MODEL_FILE}; name a run folder or a model file")
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"there is no model file or run folder at {path}")
    return path / MODEL_FILE if path.is_dir() else path


def snapshots_of(folder: str | os.PathLike[str]) -> list[Path]:
    """A run's snapshots, oldest first."""
    return sorted(Path(os.path.expanduser(folder), SNAPSHOTS).glob("*.safetensors"))


def _model_agent(name: str, rules: Rules, seed: int | None, options: dict[str, Any]) -> "ModelAgent":
    known_keys("option for a model", options, ["sample", "network"])
    path = model_path(name, rules.players)
    from ..nn.model_file import load_model
    from .model import ModelAgent

    model = load_model(path, rules.players, options.get("network"))
    return ModelAgent(model, name, options.get("sample", False), seed)


def _graph_agent(name: str, rules: Rules, seed: int | None, options: dict[str, Any]) -> BatchAgent:
    known_keys("option for a graph", options, ["sample", "network"])
    from ..nn.graph import load_graph
    from .graph import GraphAgent

    graph = load_graph(Path(os.path.expanduser(name)), options.get("network"))
    return GraphAgent(graph, name, rules, options.get("sample", False), seed)


def _is_graph(name: str) -> bool:
    return name.lower().endswith(GRAPH_SUFFIX) and not os.path.isdir(os.path.expanduser(name))


def _expert(rules: Rules, seed: int | None, options: dict[str, Any]) -> BatchAgent:
    known_keys("option for expert", options, ["model", "network", "worlds", "moves", "evidence", "tricks", "stakes"])
    from .model import ModelAgent

    spec, granted = options.pop("model", PRETRAINED), {key: options.pop(key) for key in options.keys() & {"network"}}
    policy = _found(str(spec) if isinstance(spec, int | float) else spec, rules, seed, granted)
    policy = policy(seed) if isinstance(policy, Factory) else policy
    if not isinstance(policy, PolicyAgent):
        raise InputError(f"expert searches a model or a PolicyAgent, and {shown(spec)} is neither")
    # A bare policy has no table of winning chances, so it borrows the shipped one.
    judge = policy if isinstance(policy, ModelAgent) else _model_agent(PRETRAINED, rules, seed, {})
    return SearchAgent(policy, judge.model.chances, seed, **options)


def holds_model(name: str) -> bool:
    """A folder without a model, such as a package called `heuristic`, does not count, and so hides no built-in name."""
    path = os.path.expanduser(name)
    return os.path.isfile(path) or os.path.isfile(os.path.join(path, MODEL_FILE))


def resolve(spec: Spec, rules: Rules, seed: int | None, options: dict[str, Any]) -> Agent | Factory:
    """An agent or, for `module:factory`, the factory, which the arena may need to call many times."""
    try:
        return _found(spec, rules, seed, options)
    except NotGrantedError as error:
        given = [os.fspath(spec)] if isinstance(spec, str | os.PathLike) else []
        given += [f"{key}={value}" for key, value in options.items()]
        kept = [part for part in ",".join(given).split(",") if not part.strip().startswith("network=")]
        raise InputError(f"{error}; if you trust that code, write {','.join(kept)},network={error.factory}") from None


def _found(spec: Spec, rules: Rules, seed: int | None, options: dict[str, Any]) -> Agent | Factory:
    if isinstance(spec, os.PathLike):
        name = os.fspath(spec)
        return (_graph_agent if _is_graph(name) else _model_agent)(name, rules, seed, options)
    if not isinstance(spec, str):
        if not (is_agent(spec) or isinstance(spec, Factory)):
            raise InputError(f"an agent is a name, a path or an object with act(view), not {shown(spec)}")
        known_keys("option for an agent object", options, [])
        return spec
    name, written = split_spec(spec)
    options = {**written, **options}
    if _is_graph(name):
        return _graph_agent(name, rules, seed, options)
    if holds_model(name) or name in SHIPPED:
        return _model_agent(name, rules, seed, options)
    if name == EXPERT:
        return _expert(rules, seed, options)
    if name in BASELINES:
        known_keys(f"option for {name}", options, [])
        return BASELINES[name](seed)
    if names_function(name):
        factory = Factory(name, rules, options, search_path())
        factory.function()
        return factory
    if os.path.exists(name) or re.search(r"[/\\]|\.safetensors$", name):
        return _model_agent(name, rules, seed, options)
    names = [*BASELINES, *SHIPPED, EXPERT]
    near = nearest(name, names)
    fix = f"did you mean {near!r}?" if near else f"use {', '.join(names)}, a model's path or module:factory"
    raise InputError(f"unknown agent {shown(name)}; {fix}")


def load_agent(spec: Spec, rules: Rules | None = None, seed: int | None = 0, **options: Any) -> Any:
    """A built-in agent by name, a model file or run folder, or `module:factory`. An agent object is returned as it is.

    In text, options follow commas: `runs/a,sample=true`.
    """
    seed_key(seed)
    found = resolve(spec, checked_rules(rules), seed, options)
    return found(seed) if isinstance(found, Factory) else found


def load_model_agent(spec: Spec, rules: Rules, **options: Any) -> "ModelAgent":
    """For uses that need a model's winning chances as well as its moves."""
    agent = load_agent(spec, rules, **options)
    from .model import ModelAgent

    if not isinstance(agent, ModelAgent):
        raise InputError(f"{shown(spec)} is not a model; name a model file, a run folder or pretrained")
    agent.check_views(Game(rules).view(0).as_batch())
    return agent
