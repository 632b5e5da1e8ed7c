"""Agents' names, made to mean the same model from any directory and in any later release."""

import json
import os
from collections.abc import Callable

from marjapussi_env.agents.base import BatchAgent
from marjapussi_env.agents.factories import Factory
from marjapussi_env.agents.loading import resolve
from marjapussi_env.agents.spec import EXPERT, AgentSpec, holds_model
from marjapussi_env.game.rules import Rules
from marjapussi_env.nn.shipped import PRETRAINED, SHIPPED, shipped_version
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.validation import Strict


class Pin(Strict):
    spec: str
    sha256: str | None = None  # of its model, if it has one


def _names_model(name: str) -> bool:
    return holds_model(name) or name in SHIPPED


def _with_model(spec: str, renamed: Callable[[str], str]) -> str:
    """The spec with another name for its model, which is its own name or an expert's option."""
    parsed = AgentSpec.parse(spec, check_ambiguity=False)
    name, options = parsed.name, parsed.options
    if _names_model(name):
        name = renamed(name)
    elif name == EXPERT and _names_model(model := str(options.get("model", PRETRAINED))):
        options["model"] = renamed(model)
    written = (f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in options.items())
    return ",".join([name, *written])


def model_hash(spec: str, rules: Rules) -> str | None:
    """It loads the agent, so a faulty one raises."""
    source = resolve(spec, rules, 0, {})
    if isinstance(source, Factory):
        source(0)
    return source.sha256 if isinstance(source, BatchAgent) else None


def pinned(spec: str, sha256: str | None) -> Pin:
    """What the name means here and now."""
    lasting = _with_model(spec, lambda name: shipped_version(sha256) or os.path.abspath(os.path.expanduser(name)))
    return Pin(spec=lasting, sha256=sha256)


def as_in_release_1(spec: str) -> str:
    return _with_model(spec, lambda name: "pretrained-v1" if name == PRETRAINED and not holds_model(name) else name)


def found(spec: str, pin: Pin | None, hash_of: Callable[[str], str | None], may_change: bool = False) -> Pin:
    """The agent under its pinned name or, in a project that has moved or on another machine, its written one."""
    problems = []
    for name in dict.fromkeys([pin.spec, spec] if pin else [spec]):
        try:
            sha256 = hash_of(name)
        except InputError as error:
            problems.append(error)
            continue
        if pin is None or may_change or pin.sha256 == sha256:
            return Pin(spec=name, sha256=sha256)
        was = f"whose model had the SHA-256 {pin.sha256}" if pin.sha256 else "which was no model file"
        fix = "put that back, or begin a new run with --start-from"
        problems.append(InputError(f"{name} is not the agent that the run began with, {was}; {fix}"))
    raise problems[0]
