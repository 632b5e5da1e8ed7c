"""Joining the processes of a run: those that torchrun started, or workers that we start on this machine."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist

from marjapussi_env.support.cores import usable_cores

from ..errors import RankLostError
from .ranks import Ranks
from .torchrun import under_torchrun

_LOOPBACK = {"linux": "lo", "darwin": "lo0"}
_PATIENCE = timedelta(hours=2)  # a rank may wait this long for another's evaluation
_WORKER = "marjapussi_training.runs.worker"
READY = b"ready\n"


def join_locally(meeting: str, rank: int, size: int) -> None:
    theirs = os.environ.get("GLOO_SOCKET_IFNAME")
    os.environ["GLOO_SOCKET_IFNAME"] = _LOOPBACK[sys.platform]  # nothing here should listen on the network
    try:
        dist.init_process_group(
            "gloo", store=dist.FileStore(meeting, size), rank=rank, world_size=size, timeout=_PATIENCE
        )
    finally:
        del os.environ["GLOO_SOCKET_IFNAME"]
        os.environ.update({"GLOO_SOCKET_IFNAME": theirs} if theirs else {})


def process_count(processes: int | None, cores: int) -> int:
    """By default, up to the three that fit in 2 GB, leaving the fewest cores over. Further cores become threads."""
    return processes or (cores if cores <= 3 else min((3, 2), key=lambda count: cores % count))


def _start_workers(stack: ExitStack, size: int, threads: int) -> None:
    """Plain subprocesses, so the user's script is not run again. Each exits when its input closes, as when we die."""
    meeting = str(Path(stack.enter_context(tempfile.TemporaryDirectory()), "meeting"))
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    workers = []
    for rank in range(1, size):
        command = [sys.executable, "-P", "-m", _WORKER, meeting, str(rank), str(size), str(threads)]
        pipe = subprocess.PIPE
        workers.append(
            stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, process_group=0))
        )
    for worker in workers:
        if worker.stdout is None or READY not in iter(worker.stdout.readline, b""):
            raise RankLostError("a worker process could not start; set cores to 1 to train without them")
    join_locally(meeting, 0, size)


@contextmanager
def joined(device: torch.device, cores: int | None, processes: int | None) -> Iterator[Ranks]:
    """This process among the others. Processes scale better than torch's threads on so small a network."""
    cores = cores or usable_cores()
    size = process_count(processes, cores)
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        if device.type == "cuda":
            stack.enter_context(torch.cuda.device(device))
        if under_torchrun():
            size = int(os.environ["LOCAL_WORLD_SIZE"])
            dist.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
            stack.callback(dist.destroy_process_group)
        elif device.type == "cpu" and sys.platform in _LOOPBACK and dist.is_available() and size > 1:
            _start_workers(stack, size, max(cores // size, 1))
            stack.callback(dist.destroy_process_group)
        else:
            size = 1
        torch.set_num_threads(max(cores // size, 1))
        yield Ranks(device, joined=under_torchrun() or size > 1)
