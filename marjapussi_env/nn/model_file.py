"""A model, and its file: the network, its table of winning chances and what it was trained for."""

import hashlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ..engine.layout import OBSERVATION_VERSION
from ..game.rules import Rules
from ..support.checks import InputError
from ..support.validation import Strict, validated
from .architecture import Architecture
from .chances import table_shape
from .network import Network
from .tensor_file import read_tensors, write_tensors

MODEL_VERSION = 1


class _Header(Strict):
    observation_version: int
    architecture: Architecture
    rules: dict[str, Any]
    provenance: dict[str, Any]


@dataclass
class Model:
    network: Network
    chances: NDArray[np.float32]  # see `chances`
    rules: Rules  # the variant that it was trained for; it plays any of that table size
    provenance: dict[str, Any] = field(default_factory=dict)
    sha256: str | None = None  # of the file that it was read from

    def save(self, path: Path) -> None:
        header = _Header(
            observation_version=OBSERVATION_VERSION,
            architecture=Architecture(width=self.network.width, blocks=len(self.network.blocks)),
            rules=asdict(self.rules),
            provenance=self.provenance,
        )
        tensors = {**self.network.state_dict(), "chances": torch.from_numpy(self.chances)}
        write_tensors(path, "model", MODEL_VERSION, tensors, header.model_dump())


def load_model(path: Path, players: int | None = None) -> Model:
    tensors, raw = read_tensors(path, "model", MODEL_VERSION)
    try:
        header = validated(_Header, raw)
        rules = Rules(**header.rules)
    except InputError as error:
        raise InputError(f"{path} is damaged: in its metadata, {error}") from None
    if header.observation_version != OBSERVATION_VERSION:
        raise InputError(f"{path} reads observation version {header.observation_version}; upgrade marjapussi-env")
    if players is not None and rules.players != players:
        raise InputError(
            f"{path} is a model for {rules.players} players, not {players}; set players to {rules.players}"
        )
    with torch.device("meta"):  # no memory and no draws from the user's random generator
        network = Network(rules.sides, header.architecture.width, header.architecture.blocks)
    shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
    if {name: tensor.shape for name, tensor in tensors.items()} != {**shapes, "chances": table_shape(rules.sides)}:
        raise InputError(f"{path} is damaged: its weights do not fit its architecture")
    if not all(tensor.dtype == torch.float32 and tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError(f"{path} is damaged: its weights are not all finite float32 numbers")
    chances = tensors.pop("chances").numpy()
    network.load_state_dict(tensors, assign=True)
    with path.open("rb") as file:
        return Model(network, chances, rules, header.provenance, hashlib.file_digest(file, "sha256").hexdigest())
