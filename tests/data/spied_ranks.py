"""`marjapussi train` as one rank under torchrun, leaving its process id, its last weights and its games in files."""

import hashlib
import os
import sys
from pathlib import Path

from marjapussi_env.cli import main
from marjapussi_training.runs.trainer import Trainer

out, update = sys.argv[1], Trainer.update


def leave(name, text):
    Path(f"{out}-{name}-{os.environ['RANK']}").write_text(str(text), encoding="utf-8")


def spied_update(trainer):
    figures = update(trainer)
    leave(
        "weights",
        hashlib.sha256(b"".join(each.numpy().tobytes() for each in trainer.tensors().values())).hexdigest(),
    )
    leave("games", trainer._segment.env.game(0).hand(0))
    return figures


leave("pid", os.getpid())
Trainer.update = spied_update
sys.argv[1:] = [
    "train",
    "config.toml" if os.environ["RANK"] == "0" else "not on this machine",
    "--out",
    out,
    "--resume",
]
main()
