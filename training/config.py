"""A run's settings: their defaults, their limits, and TOML files of them."""

import math
import os
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import tomli_w
from pydantic import BeforeValidator, Field, field_validator, model_serializer, model_validator

from marjapussi_env.agents.spec import AgentSpec
from marjapussi_env.game.rules import GameRules, rule_names, rules_from
from marjapussi_env.nn.architecture import BUILT_IN, Architecture, Blocks, Size, Width, stored_options
from marjapussi_env.support.checks import MAX_SEED, InputError, nearest, shown
from marjapussi_env.support.importing import names_function
from marjapussi_env.support.toml_files import read_toml
from marjapussi_env.support.validation import Strict, validated

from .config_upgrades import OLD_DEFAULTS, upgraded_config

CONFIG_VERSION = 3
MAX_BATCH = 2**20
DEFAULT_MINUTES = 2.0
REWARDS = ("chance", "points", "win")
_AUCTION_KEYS = ("bid_bonus", "bid_bonus_steps", "passing_opponents")
_EXACT_FLOATS = 2**53  # up to here, a float holds every whole number


def _as_int_if_whole(value: Any) -> Any:
    """A whole float as an int, and any other value unchanged. People write a million as 1e6."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) <= _EXACT_FLOATS else value


_WHOLE = BeforeValidator(_as_int_if_whole)
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=100)]
Rate = Annotated[float, Field(gt=0, le=1)]
Decay = Annotated[float, Field(ge=0, lt=1)]
Steps = Annotated[int, Field(ge=1, le=10**15), _WHOLE]


def _plain(value: Any) -> Any:
    """The value as TOML would give it: without numpy's types, paths, tuples or a `Rules`."""
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return str(AgentSpec.of(value))  # every path in a config names an agent or is an option of a factory
    return asdict(value) if isinstance(value, GameRules) else value


def merge(data: dict[str, Any], key: str, value: Any) -> None:
    """Set `data[key]`, merging nested dicts: a table keeps the entries that `value` does not mention."""
    if isinstance(value, dict) and isinstance(data.get(key), dict):
        data[key] = dict(data[key])
        for name, entry in value.items():
            merge(data[key], name, entry)
    else:
        data[key] = value


class NetworkConfig(Architecture):
    """The `[network]` table: the policy's network, and the size of the critic."""

    width: Annotated[Width, _WHOLE] = 64
    blocks: Annotated[Blocks, _WHOLE] = 3
    critic_blocks: Annotated[Blocks, _WHOLE] = 1

    @model_validator(mode="after")
    def _check_keys_apply(self) -> Self:
        if self.factory in BUILT_IN and self.options:
            raise InputError("network.options are for your own factory; set network.width and network.blocks instead")
        if self.factory not in BUILT_IN and "blocks" in self.model_fields_set:
            raise InputError(
                f"network.blocks is for the built-in networks; give {self.factory} network.options instead"
            )
        return self

    @model_serializer(mode="wrap")
    def _without_unused_blocks(self, dump: Any) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if key != "blocks" or self.factory in BUILT_IN}

    @property
    def architecture(self) -> Architecture:
        """The factory and its options. For a built-in network, the options are `width` and `blocks`."""
        size = {"width": self.width, "blocks": self.blocks}
        return Architecture(factory=self.factory, options=size if self.factory in BUILT_IN else self.options)

    @property
    def size(self) -> Size | None:
        return self.architecture.size


class PlayConfig(Strict):
    """The `[play]` table: the games that the learner plays, against whom, and for what reward."""

    games: Annotated[int, Field(ge=16, le=65_536), _WHOLE] = 1024
    horizon: Annotated[int, Field(ge=1, le=1024), _WHOLE] = 16
    random_scores: Share = 0.9
    other_variants: Share = 0.0
    past_snapshots: Share = 0.0
    fixed_opponents: Share = 0.0
    opponents: list[str] = Field(default_factory=list, max_length=100)
    fixed_partners: Share = 0.0
    partners: list[str] = Field(default_factory=list, max_length=100)
    reward: str = "chance"
    bid_bonus: Annotated[float, Field(ge=0, le=1000)] = 200.0
    bid_bonus_steps: Steps = 8_000_000
    passing_opponents: Share = 0.0

    @field_validator("reward")
    @classmethod
    def _check_reward(cls, reward: str) -> str:
        if reward not in REWARDS and not names_function(reward):
            raise InputError(f"play.reward must be 'chance', 'points', 'win' or 'module:function', not {shown(reward)}")
        return reward


class PpoConfig(Strict):
    """The `[ppo]` table: the hyperparameters of the loss and the optimisers."""

    minibatch: Annotated[int, Field(ge=16, le=MAX_BATCH), _WHOLE] = 2048
    epochs: Annotated[int, Field(ge=1, le=100), _WHOLE] = 1
    kept_share: Rate = 0.5
    learning_rate: Rate = 0.008
    adam_momentum: Decay = 0.7
    averaging: Decay = 0.9
    weight_decay: Share = 0.05
    gae_lambda: Share = 0.9
    clip: Rate = 0.2
    entropy_start: Weight = 0.03
    entropy_end: Weight = 0.005
    barrier_start: Weight = 0.02
    barrier_end: Weight = 0.003
    value_weight: Weight = 1.0
    hidden_cards_weight: Weight = 0.0


class LossConfig(Strict):
    """The `[loss]` table: a user's module that rewrites PPO's terms, built as `factory(rules, network, **options)`."""

    factory: str
    options: dict[str, Any] = Field(default_factory=dict)

    @field_validator("factory")
    @classmethod
    def _check_factory(cls, factory: str) -> str:
        if not names_function(factory):
            raise InputError(f"loss.factory must be written as module:name, not {shown(factory)}")
        return factory

    @field_validator("options")
    @classmethod
    def _check_options(cls, options: dict[str, Any]) -> dict[str, Any]:
        return stored_options("loss.options", options)


class ReportConfig(Strict):
    """The `[report]` table: how often the run is saved, and how its snapshots are evaluated."""

    checkpoint_seconds: Annotated[float, Field(ge=0, le=86_400)] = 30.0
    snapshots: Annotated[int, Field(ge=1, le=1000), _WHOLE] = 4
    baselines: list[str] = Field(default_factory=lambda: ["random", "heuristic"], max_length=10)
    matches: Annotated[int, Field(ge=1, le=1_000_000), _WHOLE] = 600


class Config(Strict):
    """A run's settings, as fields named for the keys that docs/training.md explains."""

    version: Annotated[int, Field(ge=1)] = CONFIG_VERSION
    seed: Annotated[int, Field(ge=0, le=MAX_SEED), _WHOLE] = 0
    minutes: Annotated[float, Field(gt=0, le=1_000_000)] | None = None
    steps: Steps | None = None
    stages: list[Steps] = Field(default_factory=list, max_length=100)
    start_from: str | None = None
    device: str = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    cores: Annotated[int, Field(ge=1, le=1024), _WHOLE] | None = None
    processes: Annotated[int, Field(ge=1, le=256), _WHOLE] | None = None
    rules: dict[str, Any] = Field(default_factory=dict, validate_default=True)
    network: NetworkConfig = NetworkConfig()
    play: PlayConfig = PlayConfig()
    ppo: PpoConfig = PpoConfig()
    loss: LossConfig | None = None
    report: ReportConfig = ReportConfig()

    @model_validator(mode="before")
    @classmethod
    def _prepare(cls, data: Any) -> Any:
        """The input as plain data of the current version, with the default budget if it has none."""
        if isinstance(data, dict):
            data = _plain(data)
            if isinstance(version := data.get("version"), int) and version > CONFIG_VERSION:
                raise InputError(f"config version {version} is newer than this package reads; upgrade marjapussi-env")
            for rule in data.keys() & rule_names():
                raise InputError(f"the key {rule!r} belongs in a table; did you mean 'rules.{rule}'?")
            if type(version) is int and version in OLD_DEFAULTS:
                data = {**upgraded_config(data, version), "version": CONFIG_VERSION}
            if data.get("minutes") is None and data.get("steps") is None:
                return {**data, "minutes": DEFAULT_MINUTES}
        return data

    @field_validator("rules")
    @classmethod
    def _complete_rules(cls, rules: dict[str, Any]) -> dict[str, Any]:
        return asdict(rules_from(rules))

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        play, game = self.play, self.variant.spec
        for key in _AUCTION_KEYS:
            if not game.has("auction") and getattr(play, key) and key in play.model_fields_set:
                raise InputError(f"{game.title} has no auction, so nobody bids; leave out play.{key}")
        if play.games * play.horizon > MAX_BATCH:
            raise InputError(f"play.games times play.horizon must be at most {MAX_BATCH:,}")
        opposed = [key for key in ("past_snapshots", "fixed_opponents", "passing_opponents") if getattr(play, key)]
        if math.fsum(getattr(play, key) for key in opposed) > 1:
            raise InputError(f"{' and '.join(f'play.{key}' for key in opposed)} must add up to at most 1")
        for role in ("opponents", "partners"):
            if bool(getattr(play, role)) != bool(getattr(play, f"fixed_{role}")):
                raise InputError(f"play.{role} and play.fixed_{role} go together: the agents, and their share of games")
        if play.partners and self.variant.sides == self.variant.players:
            raise InputError("at this table each plays alone, so there are no partners; leave out play.partners")
        return self

    @model_serializer(mode="wrap")
    def _without_unused_auction_keys(self, dump: Any) -> dict[str, Any]:
        data = dump(self)
        if "play" in data and not self.variant.spec.has("auction"):
            data["play"] = {key: value for key, value in data["play"].items() if key not in _AUCTION_KEYS}
        return data

    @property
    def variant(self) -> GameRules:
        """The `rules` table as a `Rules`."""
        return rules_from(self.rules)

    def changed(self, **changes: Any) -> Self:
        """A checked copy with some keys changed. A dict is merged into its table.

        `minutes` or `steps` replaces the whole budget, and your own `network.factory` replaces `network.blocks`.
        """
        data = self.model_dump(exclude_unset=True)  # unset keys stay unset, for a fine-tune's defaults
        if changes.keys() & {"minutes", "steps"}:
            data["minutes"] = data["steps"] = None
        if isinstance(network := changes.get("network"), dict) and names_function(network.get("factory")):
            data.get("network", {}).pop("blocks", None)
        if isinstance(rules := changes.get("rules"), GameRules):
            rules = changes["rules"] = asdict(rules)
        if isinstance(rules, dict) and rules.get("game", self.variant.game) != self.variant.game:
            defaults = asdict(type(self.variant)())  # the other game would refuse them, though nobody wrote them
            data["rules"] = {name: value for name, value in self.rules.items() if value != defaults[name]}
        for key, value in changes.items():
            merge(data, key, value)
        return validated(type(self), data)

    def to_toml(self) -> str:
        """The text of a file that `load_config` reads."""
        return tomli_w.dumps(self.model_dump(exclude_none=True))


def _presets() -> dict[str, Path]:
    folder = Path(str(resources.files("marjapussi_training.configs").joinpath("__init__.py"))).parent
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def load_config(source: str | os.PathLike[str]) -> Config:
    """The config in a TOML file, or a preset by name, such as `quick_4p`."""
    return read_config(source, {})


def read_config(source: str | os.PathLike[str], replaced: dict[str, Any]) -> Config:
    """The config in a file or preset, read as if it had the top-level keys `replaced`."""
    path, presets = Path(source), _presets()
    if not path.is_file():
        if str(source) not in presets:
            near = nearest(path.stem, presets)
            fix = f"did you mean {near!r}?" if near else f"the presets are {', '.join(presets)}"
            raise InputError(f"{source} is neither a config file nor a preset; {fix}")
        path = presets[str(source)]

    def build(table: dict[str, Any]) -> Config:
        if not table:
            raise InputError("the file has no settings; leave it out to train with the defaults")
        return validated(Config, table | replaced)

    return read_toml(path, "config", build, source)
