"""The file that a run resumes from. Torch is imported only when one is read or written."""

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ConfigDict, Field

from marjapussi_env.support.validation import Strict, validated

if TYPE_CHECKING:
    from marjapussi_env.nn.tensor_file import Tensors

CHECKPOINT_VERSION = 2


class Counters(Strict):
    """How far a run has come."""

    model_config = ConfigDict(frozen=False)
    updates: int = 0
    steps: int = 0
    seconds: float = 0.0
    segments: int = Field(default=0, alias="legs")
    started_from: str | None = None  # the hash of that model
    run: str | None = None  # the id in its origin, which release 1 did not have


def read_checkpoint(path: Path) -> tuple[Counters, "Tensors"]:
    from marjapussi_env.nn.tensor_file import read_tensors

    tensors, header = read_tensors(path, "checkpoint", CHECKPOINT_VERSION)
    return validated(Counters, header), tensors


def write_checkpoint(path: Path, counters: Counters, tensors: "Tensors") -> None:
    from marjapussi_env.nn.tensor_file import write_tensors

    write_tensors(path, "checkpoint", CHECKPOINT_VERSION, tensors, counters.model_dump(by_alias=True))
