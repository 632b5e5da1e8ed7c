"""A model, and its file: the network, its table of winning chances and what it was trained for."""

import hashlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import nn

from ..engine.equity import Floats
from ..engine.insight_layout import INSIGHT_VERSION
from ..engine.layout import OBSERVATION_VERSION
from ..game.rules import Rules
from ..support.checks import InputError
from ..support.importing import UserCodeError
from ..support.torch_threads import safe_after_fork
from ..support.validation import Strict, validated
from .architecture import Architecture
from .blueprint import Blueprint
from .chances import table_shape
from .errors import NotGrantedError
from .tensor_file import Tensors, read_tensors, write_tensors

MODEL_VERSION = 2
_NETWORK = "network/"


class _Header(Strict):
    observation_version: int
    insight_version: int
    architecture: Architecture
    values_are_chances: bool
    rules: dict[str, Any]
    provenance: dict[str, Any]


@dataclass
class Model:
    network: nn.Module
    chances: Floats  # see `engine/equity.py`
    blueprint: Blueprint
    values_are_chances: bool  # the network gives values, and they are changes in the chance of winning the match
    provenance: dict[str, Any] = field(default_factory=dict)
    sha256: str | None = None  # of the file that it was read from

    @property
    def rules(self) -> Rules:
        """The variant that it was trained for. It plays any of that table size."""
        return self.blueprint.rules

    def save(self, path: Path) -> None:
        header = _Header(
            observation_version=OBSERVATION_VERSION,
            insight_version=INSIGHT_VERSION,
            architecture=self.blueprint.architecture,
            values_are_chances=self.values_are_chances,
            rules=asdict(self.rules),
            provenance=self.provenance,
        )
        tensors = {**self.network.state_dict(prefix=_NETWORK), "chances": torch.tensor(self.chances)}
        write_tensors(path, "model", MODEL_VERSION, tensors, header.model_dump())

    def __getstate__(self) -> dict[str, Any]:
        """A copy builds its own network, so a user's class need not be one that pickle can find."""
        return {**vars(self), "network": dict(self.network.state_dict())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "blueprint" not in state:  # release 1 pickled the network itself
            network, rules = state["network"], state.pop("rules")
            architecture = Architecture(
                factory="observation", options={"width": network.width, "blocks": len(network.blocks)}
            )
            state |= {
                "network": network.state_dict(),
                "blueprint": Blueprint(architecture, rules),
                "values_are_chances": True,
            }
        vars(self).update(state, network=state["blueprint"].holding(state["network"]))


def _from_format_1(tensors: Tensors, header: dict[str, Any]) -> tuple[Tensors, dict[str, Any]]:
    """Format 1 has one kind of network, whose tensors have no prefix."""
    architecture = {"factory": "observation", "options": header.get("architecture")}
    added = {"architecture": architecture, "insight_version": 1, "values_are_chances": True}
    return {name if name == "chances" else _NETWORK + name: each for name, each in tensors.items()}, header | added


def _read(path: Path, players: int | None) -> tuple[Tensors, _Header, Rules]:
    tensors, raw = read_tensors(path, "model", MODEL_VERSION, {1: _from_format_1})
    try:
        header = validated(_Header, raw)
        rules, _ = Rules(**header.rules), header.architecture.size
    except InputError as error:
        raise InputError(f"{path} is damaged: in its metadata, {error}") from None
    if not 1 <= header.observation_version <= OBSERVATION_VERSION:
        raise InputError(f"{path} reads observation version {header.observation_version}; upgrade marjapussi-env")
    if not 1 <= header.insight_version <= INSIGHT_VERSION:
        raise InputError(f"{path} reads insight version {header.insight_version}; upgrade marjapussi-env")
    if players is not None and rules.players != players:
        raise InputError(
            f"{path} is a model for {rules.players} players, not {players}; set players to {rules.players}"
        )
    return tensors, header, rules


def rules_in(path: Path) -> Rules:
    """The variant that a model was trained for."""
    return _read(path, None)[2]


@safe_after_fork()
def load_model(path: Path, players: int | None = None, network: str | None = None) -> Model:
    """`network` is the factory that the user has named. Unless the file's is built in, it must be that one."""
    tensors, header, rules = _read(path, players)
    architecture = header.architecture
    if architecture.size is None and network != architecture.factory:
        raise NotGrantedError(path, architecture.factory)
    chances = tensors.pop("chances", None)
    if chances is None or chances.shape != table_shape(rules.sides) or chances.dtype != torch.float32:
        raise InputError(f"{path} is damaged: its table of chances does not fit its rules")
    blueprint = Blueprint(architecture, rules)
    try:
        built = blueprint.holding({name.removeprefix(_NETWORK): each for name, each in tensors.items()})
    except InputError as error:
        kind = UserCodeError if isinstance(error, UserCodeError) else InputError
        raise kind(f"{path}{' is damaged' * (architecture.size is not None)}: {error}") from error.__cause__
    if not all(each.isfinite().all() for each in (chances, *built.parameters())):
        raise InputError(f"{path} is damaged: its weights are not all finite numbers")
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Model(built, chances.numpy(), blueprint, header.values_are_chances, header.provenance, digest)
