"""The file that a run resumes from. Torch is imported only when one is read or written."""

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ConfigDict, Field

from marjapussi_env.nn.fingerprint import Fingerprint
from marjapussi_env.support.validation import Strict, validated

if TYPE_CHECKING:
    from marjapussi_env.nn.tensor_file import Tensors

CHECKPOINT_VERSION = 3


class Counters(Strict):
    """A checkpoint's header: how far the run has come. A field that an earlier format lacks has its default."""

    model_config = ConfigDict(frozen=False)
    updates: int = 0
    steps: int = 0
    seconds: float = 0.0
    segments: int = Field(default=0, alias="legs")
    started_from: str | None = None  # the hash of that model
    run: str | None = None  # the id in its origin, from format 2 on
    skips_forced: bool = True  # whether the stored moves leave out the forced ones, from format 3 on
    fingerprint: Fingerprint | None = None  # of the network, from format 3 on


def read_checkpoint(path: Path) -> tuple[Counters, "Tensors"]:
    from marjapussi_env.nn.tensor_file import read_tensors

    tensors, header = read_tensors(path, "checkpoint", CHECKPOINT_VERSION)
    return validated(Counters, header), tensors


def write_checkpoint(path: Path, counters: Counters, tensors: "Tensors") -> None:
    from marjapussi_env.nn.tensor_file import write_tensors

    write_tensors(path, "checkpoint", CHECKPOINT_VERSION, tensors, counters.model_dump(by_alias=True))
