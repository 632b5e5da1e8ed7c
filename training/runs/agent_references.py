"""References to a run's agents, which mean the same agent from any directory and in any later release."""

import os
from collections.abc import Callable

from marjapussi_env.agents.base import BatchAgent
from marjapussi_env.agents.factories import Factory
from marjapussi_env.agents.loading import resolve
from marjapussi_env.agents.spec import AgentSpec
from marjapussi_env.game.rules import GameRules
from marjapussi_env.nn.shipped import shipped_version
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.validation import Strict

from .behaviour import Checksums, agent_fingerprint, behaves_as


class Reference(Strict):
    """An agent's spec, with the hash or fingerprint by which a resume recognises the agent."""

    spec: str  # its model is an absolute path or a versioned name
    sha256: str | None = None  # of its model file
    behaviour: Checksums | None = None  # of a user's own agent

    @property
    def parsed(self) -> AgentSpec:
        return AgentSpec.parse(self.spec, check_ambiguity=False)


def model_reference(spec: AgentSpec, sha256: str | None) -> Reference:
    """A reference to a named agent. `sha256` is the hash of its model file, or None if it has none."""
    if spec.model is not None:
        spec = spec.with_model(shipped_version(sha256) or os.path.abspath(os.path.expanduser(spec.model)))
    return Reference(spec=str(spec), sha256=sha256)


def agent_reference(spec: AgentSpec, rules: GameRules, with_behaviour: bool = False) -> Reference:
    """A reference to the agent that the spec names in this process. The agent is loaded, so a faulty one raises."""
    source = resolve(spec, rules, 0, {})
    if isinstance(source, Factory):
        source(0)
        return Reference(spec=str(spec), behaviour=agent_fingerprint(source) if with_behaviour else None)
    return model_reference(spec, source.sha256 if isinstance(source, BatchAgent) else None)


def find_again(
    written: str, known: Reference, refer: Callable[[AgentSpec], Reference], may_change: bool = False
) -> Reference:
    """A reference to the `known` agent where it is now: at its recorded path, or else at the name `written`.

    The second finds it in a project that has moved. `refer` makes a reference from a spec. An agent that differs from
    the known one is refused, unless it `may_change`.
    """
    errors: list[InputError] = []
    for text in dict.fromkeys([known.spec, written]):
        try:
            found = refer(AgentSpec.parse(text, check_ambiguity=False))
        except InputError as error:
            errors.append(error)
            continue
        if may_change:
            return found
        if found.sha256 != known.sha256:
            was = f"whose model had the SHA-256 {known.sha256}" if known.sha256 else "which was no model file"
        elif not behaves_as(found.behaviour, known.behaviour):
            was = "which made other moves"
        else:
            return known.model_copy(update={"spec": found.spec})
        fix = "put that back, or begin a new run with --start-from"
        errors.insert(0, InputError(f"{text} is not the agent that the run began with, {was}; {fix}"))
    raise errors[0]  # a changed agent comes before a missing one
