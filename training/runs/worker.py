"""The entry point of a local worker process, which `parallel/processes.py` starts with `python -m`."""

import os
import pickle
import sys
import threading
import traceback
from contextlib import ExitStack

import torch

from marjapussi_env.support.checks import InputError
from marjapussi_env.support.importing import describe

from ..errors import RankLostError, TrainingError
from ..parallel.devices import computing_on
from ..parallel.processes import READY, join_locally
from .loop import follow


def _exit_with_leader() -> None:
    """Exit when standard input closes, as it does when the leader ends."""
    os.read(0, 1)
    os._exit(0)


def main(meeting: str, rank: str, size: str, threads: str) -> None:
    """Train as one rank. An error is pickled to standard output, from which the leader raises it."""
    threading.Thread(target=_exit_with_leader, daemon=True).start()
    torch.set_num_threads(int(threads))
    os.write(1, b"\n" + READY)
    to_leader = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # an agent may print
    stack = ExitStack()  # left open after an error, since the leader must have the error before it sees us leave
    try:
        ranks = join_locally(stack, meeting, int(rank), int(size))
        with computing_on(ranks.device):
            follow(ranks)
        stack.close()
    except RankLostError:
        pass  # the cause lies with another process
    except (InputError, TrainingError) as error:
        to_leader.write(pickle.dumps(error))
    except BaseException as error:
        traceback.print_exc()
        to_leader.write(pickle.dumps(TrainingError(f"worker process {rank} raised {describe(error)}")))
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
