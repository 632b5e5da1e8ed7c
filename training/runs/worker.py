"""A further rank on the leader's machine. `processes` starts it as `python -m`."""

import os
import sys
import threading
from contextlib import suppress

import torch

from ..errors import TrainingError
from ..parallel.processes import READY, join_locally
from ..parallel.ranks import Ranks
from .loop import run
from .trainer import Trainer


def _exit_with_leader() -> None:
    os.read(0, 1)
    os._exit(0)


def main(meeting: str, rank: str, size: str, threads: str) -> None:
    threading.Thread(target=_exit_with_leader, daemon=True).start()
    torch.set_num_threads(int(threads))
    os.write(1, b"\n" + READY)
    os.dup2(2, 1)  # nobody reads the pipe from here on, and an agent may print
    join_locally(meeting, int(rank), int(size))
    ranks = Ranks(torch.device("cpu"), joined=True)
    with suppress(TrainingError):  # the leader reports these
        run(Trainer(ranks.from_leader(None), ranks), None)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
