"""From an agent's name to the agent."""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..game.checks import InputError, known_keys, nearest, seed_key, shown
from ..game.rules import Rules, checked_rules
from .base import Agent, BatchAgent
from .factories import Factory, is_agent
from .heuristic import HeuristicAgent
from .rollout import RolloutAgent
from .uniform import RandomAgent

MODEL_FILE, SNAPSHOTS = "model.safetensors", "snapshots"  # in a run folder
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


def model_path(name: str | os.PathLike[str]) -> Path:
    """The model file at a path, or in the run folder there."""
    path = Path(os.path.expanduser(name))
    if path.is_dir() and not (path / MODEL_FILE).is_file():
        raise InputError(f"the folder {path} has no {MODEL_FILE}; name a run folder or a model file")
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"there is no model file or run folder at {path}")
    return path / MODEL_FILE if path.is_dir() else path


def snapshots_of(folder: str | os.PathLike[str]) -> list[Path]:
    """A run's snapshots, oldest first."""
    return sorted(Path(os.path.expanduser(folder), SNAPSHOTS).glob("*.safetensors"))


def _model_agent(name: str, rules: Rules, seed: int | None, options: dict[str, Any]) -> BatchAgent:
    known_keys("option for a model", options, ["sample"])
    path = model_path(name)
    from .model import ModelAgent
    from .model_file import load_model

    return ModelAgent(load_model(path, rules.players), name, seed=seed, **options)


def resolve(spec: Spec, rules: Rules, seed: int | None, options: dict[str, Any]) -> Agent | Factory:
    """An agent or, for `module:factory`, the factory, which the arena may need to call many times."""
    if isinstance(spec, os.PathLike):
        return _model_agent(os.fspath(spec), rules, seed, options)
    if not isinstance(spec, str):
        if not (is_agent(spec) or isinstance(spec, Factory)):
            raise InputError(f"an agent is a name, a path or an object with act(view), not {shown(spec)}")
        known_keys("option for an agent object", options, [])
        return spec
    name, written = split_spec(spec)
    options = {**written, **options}
    path = os.path.expanduser(name)
    # A folder without a model, such as a package called `heuristic`, does not hide the baseline.
    if os.path.isfile(path) or os.path.isfile(os.path.join(path, MODEL_FILE)):
        return _model_agent(name, rules, seed, options)
    if name in BASELINES:
        known_keys(f"option for {name}", options, [])
        return BASELINES[name](seed)
    if re.fullmatch(r"\w+(\.\w+)*:\w+", name):
        factory = Factory(name, rules, options, (os.getcwd(), *map(os.path.abspath, sys.path)))
        factory.function()
        return factory
    if os.path.exists(path) or re.search(r"[/\\]|\.safetensors$", name):
        return _model_agent(name, rules, seed, options)
    near = nearest(name, BASELINES)
    fix = f"did you mean {near!r}?" if near else f"use {', '.join(BASELINES)}, a model's path or module:factory"
    raise InputError(f"unknown agent {shown(name)}; {fix}")


def load_agent(spec: Spec, rules: Rules | None = None, seed: int | None = 0, **options: Any) -> Any:
    """A baseline by name, a model file or run folder, `module:factory`, or an agent object, which is returned as it is.

    In text, options follow commas: `runs/a,sample=true`.
    """
    seed_key(seed)
    found = resolve(spec, checked_rules(rules), seed, options)
    return found(seed) if isinstance(found, Factory) else found
