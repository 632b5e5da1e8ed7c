"""What a run began with. Its file marks a folder as ours, and a resume is held to it."""

import json
import logging
import secrets
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Self

from pydantic import Field

from marjapussi_env.support.checks import InputError
from marjapussi_env.support.files import open_text, write_atomically
from marjapussi_env.support.validation import Strict, validated

from ..config import Config
from .pinned_agents import Pin, as_in_release_1, found, model_hash, pinned
from .pinned_modules import Module, import_again, located, modules_named_in

ORIGIN_VERSION = 1
ORIGIN_KIND = "marjapussi run"
# A resumed run may be given more time or other hardware. Anything else would make it another run.
_FREE_ON_RESUME = {"version", "minutes", "steps", "stages", "cores", "processes", "device", "precision", "report"}
_log = logging.getLogger(__name__)


def _differences(ours: object, theirs: object, key: str = "") -> Iterator[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for name in {**ours, **theirs}:
            yield from _differences(ours.get(name), theirs.get(name), f"{key}.{name}".lstrip("."))
    elif ours != theirs:
        yield f"{key} = {ours!r}, not {theirs!r}"


def _fellow_players(config: Config) -> list[str]:
    """The agents that shape what is learned, as baselines do not."""
    return [*config.play.opponents, *config.play.partners]


class Origin(Strict):
    kind: str = ORIGIN_KIND
    version: int = ORIGIN_VERSION
    id: str = Field(default_factory=lambda: secrets.token_hex(8))  # its checkpoints carry it
    config: Config
    agents: dict[str, Pin] = Field(default_factory=dict)  # by their names in the config
    modules: dict[str, Module] = Field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        with open_text(path) as file:
            text = file.read()
        try:
            data = json.loads(text)
            if isinstance(data, dict) and data.get("version") not in range(1, ORIGIN_VERSION + 1):
                raise InputError(f"this package cannot read its version {data.get('version')}; upgrade marjapussi-env")
            return validated(cls, data)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def of_release_1(cls, config: Config) -> Self:
        """It kept no paths or hashes, and shipped one model."""
        specs = [*_fellow_players(config), *config.report.baselines, *filter(None, [config.start_from])]
        renamed = {spec: name for spec in specs if (name := as_in_release_1(spec)) != spec}
        pins = {spec: Pin(spec=name, sha256=model_hash(name, config.variant)) for spec, name in renamed.items()}
        return cls(config=config, agents=pins)

    def write(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json(indent=2, exclude_none=True) + "\n")

    def differences(self, config: Config) -> str:
        """How it would make this another run, if at all."""
        ours, theirs = (each.model_dump(exclude=_FREE_ON_RESUME) for each in (self.config, config))
        return "; ".join(_differences(ours, theirs))

    def with_its_defaults(self, config: Config) -> Config:
        """The file that began a run under release 1 names no version, and so has today's defaults for newer keys."""
        then, ours = validated(Config, {"version": 1}).model_dump(), self.config.model_dump()
        given = config.model_dump(exclude_unset=True)
        tables = {
            table: {
                key: old for key, old in keys.items() if key not in given.get(table, {}) and ours[table][key] == old
            }
            for table, keys in then.items()
            if table in ("network", "play", "ppo")
        }
        return config.changed(**tables)

    def import_modules(self) -> None:
        for name, module in self.modules.items():
            import_again(name, module)

    def find_agents(self, config: Config) -> dict[str, Pin]:
        """For each agent in the config, a name that works here. Only a baseline's model may have changed."""
        fixed, hash_of = _fellow_players(config), partial(model_hash, rules=config.variant)
        specs = dict.fromkeys([*fixed, *config.report.baselines])
        return {spec: found(spec, self.agents.get(spec), hash_of, spec not in fixed) for spec in specs}

    def completed(self, config: Config, agents: dict[str, Pin]) -> Self:
        """With all that the run has now found. Code may change between sittings, since faults need fixing."""
        for name, before in self.modules.items():
            if (now := located(name)) and now.sha256 != before.sha256:
                _log.warning("The module %s has changed since this run last used it.", name)
        modules = modules_named_in(config.model_dump_json())
        pins = {spec: pinned(each.spec, each.sha256) for spec, each in agents.items()}
        return self.model_copy(update={"agents": self.agents | pins, "modules": self.modules | modules})
