"""What a run began with. Its file marks a folder as a run, and a resume and every rank are checked against it."""

import secrets
from functools import partial
from typing import Self

from pydantic import Field

from marjapussi_env.agents.spec import AgentSpec
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.validation import Strict

from ..config import Config
from .agent_references import Reference, agent_reference, find_again
from .behaviour import Fingerprint, behaves_as, reward_fingerprint
from .user_modules import import_from, module_folders

ORIGIN_VERSION = 2
ORIGIN_KIND = "marjapussi run"


class Origin(Strict):
    kind: str = ORIGIN_KIND
    version: int = ORIGIN_VERSION
    id: str = Field(default_factory=lambda: secrets.token_hex(8))  # the run's checkpoints carry it
    config: Config
    agents: dict[str, Reference] = Field(default_factory=dict)  # by their names in the config
    reward: Fingerprint | None = None  # of a user's own reward
    modules: dict[str, str] = Field(default_factory=dict)  # the folder of each of a user's modules

    def import_modules(self) -> None:
        for name, folder in self.modules.items():
            import_from(folder, name)

    def with_agents(self, references: dict[str, Reference]) -> Self:
        return self.model_copy(update={"agents": self.agents | references})

    def with_modules(self, config: Config) -> Self:
        """A copy that notes where the config's modules were imported from."""
        return self.model_copy(update={"modules": self.modules | module_folders(config.model_dump_json())})

    def located(self, config: Config) -> Self:
        """A copy with the config's agents and reward as this process finds them. Only a baseline may have changed."""
        players = [*config.play.opponents, *config.play.partners]
        found = {}
        for name in dict.fromkeys([*players, *config.report.baselines]):
            refer = partial(agent_reference, rules=config.variant, with_behaviour=name in players)
            if name in self.agents:
                found[name] = find_again(name, self.agents[name], refer, may_change=name not in players)
            else:
                written_by_user = name in players or "baselines" in config.report.model_fields_set
                found[name] = refer(AgentSpec.parse(name, check_ambiguity=written_by_user))
        reward = config.play.reward
        if self.reward and not behaves_as(reward_fingerprint(reward, config.variant), self.reward):
            raise InputError(
                f"{reward} is not the reward that the run began with, which paid other amounts; "
                "put that back, or begin a new run with --start-from"
            )
        return self.with_agents(found)
