"""A model, and its file: the network, its table of winning chances and what it was trained for."""

import hashlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import torch
from torch import nn

from ..engine.state import Floats
from ..game.rules import GameRules, check_same_game, rules_from
from ..support.checks import InputError
from ..support.importing import UserCodeError
from ..support.torch_threads import one_torch_thread
from ..support.validation import Strict, validated
from .architecture import BUILT_IN, Architecture
from .blueprint import Blueprint
from .errors import NotGrantedError
from .fingerprint import Fingerprint
from .model_upgrades import UPGRADES
from .tensor_file import Tensors, read_tensors, write_tensors

MODEL_VERSION = 3
_NETWORK = "network/"


class _Header(Strict):
    observation_version: int
    insight_version: int
    architecture: Architecture
    values_are_chances: bool
    rules: dict[str, Any]
    provenance: dict[str, Any]
    fingerprint: Fingerprint | None


def _all_finite(chances: torch.Tensor, network: nn.Module) -> bool:
    return all(each.isfinite().all() for each in (chances, *network.parameters()))


@dataclass
class Model:
    """A trained policy: its network, its match equity, and how to build the network again."""

    network: nn.Module
    chances: Floats  # the table of match equity, which its game's `equity` describes
    blueprint: Blueprint
    values_are_chances: bool  # the network gives values, and they are changes in the chance of winning the match
    provenance: dict[str, Any] = field(default_factory=dict)  # how it was trained
    sha256: str | None = None  # of the file that it was read from

    @property
    def rules(self) -> GameRules:
        """The variant that it was trained for. It plays any of that table size."""
        return self.blueprint.rules

    @one_torch_thread()
    def save(self, path: Path) -> None:
        """Write the model, with a fingerprint of its weights as they are at this call."""
        weights, chances = self.network.state_dict(), torch.tensor(self.chances)
        if not _all_finite(chances, self.network):
            raise InputError(f"{path} was not written, because the model's weights are not all finite numbers")
        header = _Header(
            observation_version=self.rules.spec.observation_version,
            insight_version=self.rules.spec.part("insight").VERSION,
            architecture=self.blueprint.architecture,
            values_are_chances=self.values_are_chances,
            rules=asdict(self.rules),
            provenance=self.provenance,
            fingerprint=self.blueprint.fingerprint(weights),
        )
        tensors = {**{_NETWORK + name: each for name, each in weights.items()}, "chances": chances}
        write_tensors(path, "model", MODEL_VERSION, tensors, header.model_dump())

    def __getstate__(self) -> dict[str, Any]:
        """The state to pickle, with weights in place of the network, since pickle may not find a user's class."""
        weights = dict(self.network.state_dict())
        is_built_in = self.blueprint.architecture.factory in BUILT_IN  # and so the same code in every worker
        return {**vars(self), "network": (weights, None if is_built_in else self.blueprint.fingerprint(weights))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Rebuild the network. An error is deferred to its first use, since here it would kill a worker process."""
        weights, fingerprint = state.pop("network")
        vars(self).update(state)
        try:
            self.blueprint.check(weights, fingerprint)
            self.network = self.blueprint.build_with(weights)
        except InputError as error:
            self._refusal = error

    def __getattr__(self, name: str) -> NoReturn:
        """Raise the error that `__setstate__` deferred, if the missing attribute is the network."""
        raise self._refusal if name == "network" else AttributeError(f"a Model has no attribute {name!r}")


def _read(path: Path, table: GameRules | None) -> tuple[Tensors, _Header, GameRules]:
    """A model file's tensors, header and rules, checked against this version and against `table`, if it is given."""
    tensors, raw = read_tensors(path, "model", MODEL_VERSION, UPGRADES)
    try:
        header = validated(_Header, raw)
        rules = rules_from(header.rules)
        _ = header.architecture.size  # raises if a built-in network's options are wrong
    except InputError as error:
        raise InputError(f"{path} is damaged: in its metadata, {error}") from None
    if table is not None:
        check_same_game(f"the model {path}", rules.spec, table.spec)
    if not 1 <= header.observation_version <= rules.spec.observation_version:
        raise InputError(f"{path} reads observation version {header.observation_version}; upgrade marjapussi-env")
    if not 1 <= header.insight_version <= rules.spec.part("insight").VERSION:
        raise InputError(f"{path} reads insight version {header.insight_version}; upgrade marjapussi-env")
    if table is not None and rules.players != table.players:
        raise InputError(
            f"{path} is a model for {rules.players} players, not {table.players}; set players to {rules.players}"
        )
    return tensors, header, rules


def rules_in(path: Path) -> GameRules:
    """The variant that a model was trained for."""
    return _read(path, None)[2]


@one_torch_thread()
def load_model(path: Path, table: GameRules | None = None, network: str | None = None) -> Model:
    """Read a model file, and check that it suits the game and the size of `table`.

    If its network is a user's, `network` must name the factory to allow its import.
    """
    tensors, header, rules = _read(path, table)
    architecture = header.architecture
    if architecture.size is None and network != architecture.factory:
        raise NotGrantedError(path, architecture.factory)
    chances, shape = tensors.pop("chances", None), rules.spec.part("equity").table_shape(rules.sides)
    if chances is None or chances.shape != shape or chances.dtype != torch.float32:
        raise InputError(f"{path} is damaged: its table of chances does not fit its rules")
    blueprint = Blueprint(architecture, rules)
    weights = {name.removeprefix(_NETWORK): each for name, each in tensors.items()}
    try:
        built = blueprint.build_with(weights)
        if not _all_finite(chances, built):
            raise InputError("its weights are not all finite numbers")
        blueprint.check(weights, header.fingerprint)
    except InputError as error:
        kind = UserCodeError if isinstance(error, UserCodeError) else InputError
        culprit = f"{path} is damaged" if architecture.factory in BUILT_IN else path
        raise kind(f"{culprit}: {error}") from error.__cause__
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Model(built, chances.numpy(), blueprint, header.values_are_chances, header.provenance, digest)
