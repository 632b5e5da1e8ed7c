"""A run's origin: the config, agents and code that it began with. A resume and every rank are checked against it."""

import secrets
from functools import partial

from pydantic import ConfigDict, Field

from marjapussi_env.agents.spec import AgentSpec
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.validation import Strict

from ..config import Config
from .agent_references import Reference, agent_reference, find_again
from .behaviour import Checksums, behaves_as, reward_fingerprint
from .user_modules import import_from, module_folders

ORIGIN_VERSION = 2
ORIGIN_KIND = "marjapussi run"


def agent_names(config: Config) -> list[str]:
    """The config's opponents, partners and baselines, without repeats."""
    return list(dict.fromkeys([*config.play.opponents, *config.play.partners, *config.report.baselines]))


class Origin(Strict):
    """The contents of `origin.json`, the file that marks a folder as a run."""

    model_config = ConfigDict(frozen=False)
    kind: str = ORIGIN_KIND
    version: int = ORIGIN_VERSION
    id: str = Field(default_factory=lambda: secrets.token_hex(8))  # the run's checkpoints carry it
    config: Config
    agents: dict[str, Reference] = Field(default_factory=dict)  # by their names in the config
    reward: Checksums | None = None  # of a user's own reward
    loss: Checksums | None = None  # of a user's own loss
    modules: dict[str, str] = Field(default_factory=dict)  # the folder of each of a user's modules

    def import_modules(self) -> None:
        """Import the user's modules from the folders in which the run found them."""
        for name, folder in self.modules.items():
            import_from(folder, name)

    def note_modules(self, config: Config) -> None:
        """Record the folders from which the `module:function` names of the config and its mixtures were imported."""
        specs = [str(spec) for agent in self.agents.values() for spec in agent.specs()]
        self.modules |= module_folders(" ".join([config.model_dump_json(), *specs]))

    def locate(self, config: Config) -> None:
        """Find the config's agents and reward in this process, and record where the agents are.

        An opponent, partner or reward that differs from the recorded one is refused. A baseline may change.
        """
        players = [*config.play.opponents, *config.play.partners]
        for name in agent_names(config):
            refer = partial(agent_reference, rules=config.variant, with_behaviour=name in players)
            if name in self.agents:
                self.agents[name] = find_again(name, self.agents[name], refer, may_change=name not in players)
            else:
                written_by_user = name in players or "baselines" in config.report.model_fields_set
                self.agents[name] = refer(AgentSpec.parse(name, check_ambiguity=written_by_user))
        reward = config.play.reward
        if self.reward and not behaves_as(reward_fingerprint(reward, config.variant), self.reward):
            raise InputError(
                f"{reward} is not the reward that the run began with, which paid other amounts; "
                "put that back, or begin a new run with --start-from"
            )
