"""Model files: safetensors, with everything else as JSON in the metadata. Nothing is unpickled."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ..engine.layout import OBSERVATION_VERSION
from ..game.checks import InputError
from ..game.files import write_atomically
from ..game.rules import Rules
from ..game.validation import Strict, validated
from ..version import __version__
from .architecture import Architecture
from .chances import table_shape
from .network import Network

MODEL_VERSION = 1
MAX_MODEL_BYTES = 2**30
Tensors = dict[str, torch.Tensor]


class _Header(Strict):
    observation_version: int
    architecture: Architecture
    rules: dict[str, Any]
    provenance: dict[str, Any]


def _digest(tensors: Tensors) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()


def write_tensors(path: Path, kind: str, version: int, tensors: Tensors, header: dict[str, Any]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    stamp = {"kind": kind, "version": version, "package": __version__, "sha256": _digest(plain)}
    # One key, because safetensors writes several in no fixed order, and equal models should be equal files.
    write_atomically(path, save(plain, {"marjapussi": json.dumps({**stamp, **header})}))


def read_tensors(path: Path, kind: str, version: int) -> tuple[Tensors, dict[str, Any]]:
    """The tensors and the header of a whole, undamaged file of this kind."""
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise InputError(f"{path} is larger than the 1 GiB that a {kind} may be")
    try:
        with safe_open(path, "pt") as file:
            text = (file.metadata() or {}).get("marjapussi")
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        header = json.loads(text or "{}")
    except (SafetensorError, ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged, or is not a safetensors {kind} ({error}); copy or train it again"
        ) from None
    if not isinstance(header, dict) or header.pop("kind", None) != kind:
        raise InputError(f"{path} is not a Marjapussi {kind}; use one that `marjapussi train` wrote")
    found, package = header.pop("version", None), header.pop("package", None)
    if found != version:
        raise InputError(f"{path} has {kind} format {found!r}, from version {package!r}; upgrade marjapussi-env")
    if header.pop("sha256", None) != _digest(tensors):
        raise InputError(f"{path} is damaged: its weights do not match their checksum; copy or train it again")
    return tensors, header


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
