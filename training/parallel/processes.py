"""Joining the processes of a run: those that torchrun started, or workers that we start on this machine."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import torch
import torch.distributed as dist

from marjapussi_env.support.cores import usable_cores

from ..errors import RankLostError
from .devices import pick_device
from .ranks import Ranks
from .torchrun import under_torchrun

_LOOPBACK = {"linux": "lo", "darwin": "lo0"}
_PATIENCE = timedelta(hours=2)  # a rank may wait this long for another's evaluation
_WORKER = "marjapussi_training.runs.worker"
READY = b"ready\n"


class Hardware(NamedTuple):
    """These keys of a config."""

    device: str
    cores: int | None
    processes: int | None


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
    """By default, up to three, for the sake of memory, leaving the fewest cores over. Further cores become threads."""
    return processes or (cores if cores <= 3 else min((3, 2), key=lambda count: cores % count))


def _start_workers(stack: ExitStack, size: int, threads: int) -> list[subprocess.Popen[bytes]]:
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
    return workers


def _last_words(workers: list[subprocess.Popen[bytes]]) -> Exception | None:
    """Stop the workers, and return the error that one of them has sent."""
    for worker in workers:
        if sent := worker.communicate()[0]:
            return pickle.loads(sent)
    return None


def _join_torchrun(stack: ExitStack, hardware: Hardware | None) -> tuple[Ranks, Hardware]:
    """The ranks meet on the CPU, so that all pick their devices by the leader's config and agree on a backend."""
    dist.init_process_group("gloo", timeout=_PATIENCE)
    stack.callback(dist.destroy_process_group)
    ranks = Ranks(torch.device("cpu"), joined=True)
    shared: Hardware = ranks.from_leader(hardware)
    ranks.device = ranks.from_each(lambda: pick_device(shared.device))[ranks.rank]
    if set(ranks.from_all(ranks.device.type)) == {"cuda"} and dist.is_nccl_available():
        ranks.gradient_group = dist.new_group(backend="nccl", timeout=_PATIENCE)
    return ranks, shared


@contextmanager
def joined(hardware: Hardware | None) -> Iterator[Ranks]:
    """This process among the others. Only the leader knows the hardware.

    Processes scale better than torch's threads on so small a network.
    """
    workers: list[subprocess.Popen[bytes]] = []
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        if hardware is None or under_torchrun():
            ranks, hardware = _join_torchrun(stack, hardware)
            cores, size = hardware.cores or usable_cores(), int(os.environ["LOCAL_WORLD_SIZE"])
        else:
            device, cores = pick_device(hardware.device), hardware.cores or usable_cores()
            may_share = device.type == "cpu" and sys.platform in _LOOPBACK and dist.is_available()
            size = process_count(hardware.processes, cores) if may_share else 1
            if size > 1:
                workers = _start_workers(stack, size, max(cores // size, 1))
                stack.callback(dist.destroy_process_group)
            ranks = Ranks(device, joined=size > 1)
        if ranks.device.type == "cuda":
            stack.enter_context(torch.cuda.device(ranks.device))
        torch.set_num_threads(max(cores // size, 1))
        try:
            yield ranks
        except RankLostError:
            if cause := _last_words(workers):
                raise cause from None
            raise
