"""References to a run's agents, which mean the same agent from any directory and in any later release."""

import os
from collections import Counter
from collections.abc import Callable

from marjapussi_env.agents.base import BatchAgent
from marjapussi_env.agents.factories import Factory
from marjapussi_env.agents.loading import resolve
from marjapussi_env.agents.mixtures import Mixture, mixture_of
from marjapussi_env.agents.spec import AgentSpec
from marjapussi_env.game.rules import GameRules
from marjapussi_env.nn.shipped import shipped_version
from marjapussi_env.support.checks import InputError, shown
from marjapussi_env.support.validation import Strict

from .behaviour import Checksums, agent_fingerprint, behaves_as

Refer = Callable[[AgentSpec], "Reference"]


class ChangedAgentError(InputError):
    """An agent was found, but it is not the one that the run began with."""


class Reference(Strict):
    """An agent's spec, with the hash or fingerprint by which a resume recognises the agent."""

    spec: str  # its model is an absolute path or a versioned name
    sha256: str | None = None  # of its model file
    behaviour: Checksums | None = None  # of a user's own agent
    members: dict[str, "Member"] | None = None  # of a mixture, by their names in its file

    @property
    def parsed(self) -> AgentSpec:
        return AgentSpec.parse(self.spec, check_ambiguity=False)

    @property
    def pinned(self) -> AgentSpec | Mixture:
        """What to load. A mixture has the members that were recorded, and its file is not read."""
        if self.members is None:
            return self.parsed
        weights: Counter[AgentSpec | Mixture] = Counter()
        for member in self.members.values():
            weights.update({member.agent.pinned: member.weight})  # two names may mean one agent
        return Mixture(weights, self.spec)

    def specs(self) -> list[AgentSpec]:
        """Its spec or, for a mixture, those of all the agents in it."""
        if self.members is None:
            return [self.parsed]
        return [spec for member in self.members.values() for spec in member.agent.specs()]


class Member(Strict):
    """One line of a mixture's file."""

    weight: float
    agent: Reference


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def model_reference(spec: AgentSpec, sha256: str | None) -> Reference:
    """A reference to a named agent. `sha256` is the hash of its model file, or None if it has none."""
    if spec.model is not None:
        spec = spec.with_model(shipped_version(sha256) or _absolute(spec.model))
    return Reference(spec=str(spec), sha256=sha256)


def agent_reference(spec: AgentSpec, rules: GameRules, with_behaviour: bool = False) -> Reference:
    """A reference to the agent that the spec names in this process. The agent is loaded, so a faulty one raises."""
    source = resolve(spec, rules, 0, {})
    if mixture := mixture_of(spec):
        members = {
            name: Member(weight=weight, agent=agent_reference(AgentSpec.parse(name), rules, with_behaviour))
            for name, weight in mixture.items()
        }
        return Reference(spec=_absolute(spec.name), members=members)
    if isinstance(source, Factory):
        source(0)
        return Reference(spec=str(spec), behaviour=agent_fingerprint(source) if with_behaviour else None)
    return model_reference(spec, source.sha256 if isinstance(source, BatchAgent) else None)


def _changed(text: str, was: str) -> ChangedAgentError:
    fix = "put that back, or begin a new run with --start-from"
    return ChangedAgentError(f"{text} is not the agent that the run began with, {was}; {fix}")


def _agent_at(text: str, known: Reference, refer: Refer, may_change: bool) -> Reference:
    found = refer(AgentSpec.parse(text, check_ambiguity=False))
    if may_change:
        return found
    if found.sha256 != known.sha256:
        had = f"whose model had the SHA-256 {known.sha256}"
        raise _changed(text, had if known.sha256 else "which was no model file")
    if not behaves_as(found.behaviour, known.behaviour):
        raise _changed(text, "which made other moves")
    return known.model_copy(update={"spec": found.spec})


def _mixture_at(path: str, known: dict[str, Member], refer: Refer, may_change: bool) -> Reference:
    weights = {name: member.weight for name, member in known.items()}
    if {name: float(weight) for name, weight in Mixture.load(path).items()} != weights:
        if may_change:
            return refer(AgentSpec(path))
        raise _changed(path, f"which had the weights {shown(weights)}")
    members = {
        name: Member(weight=member.weight, agent=find_again(name, member.agent, refer, may_change))
        for name, member in known.items()
    }
    return Reference(spec=_absolute(path), members=members)


def find_again(written: str, known: Reference, refer: Refer, may_change: bool = False) -> Reference:
    """A reference to the `known` agent where it is now: at its recorded path, or else at the name `written`.

    The second finds it in a project that has moved. `refer` makes a reference from a spec. An agent that differs from
    the known one is refused, unless it `may_change`. Each member of a mixture is found in the same way.
    """
    errors: list[InputError] = []
    for text in dict.fromkeys([known.spec, written]):
        try:
            if known.members is None:
                return _agent_at(text, known, refer, may_change)
            return _mixture_at(text, known.members, refer, may_change)
        except InputError as error:
            errors.append(error)
    raise next((error for error in errors if isinstance(error, ChangedAgentError)), errors[0])
