"""Joining the processes of a run: those that torchrun started, or workers that we start on this machine."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
import torch.distributed as dist

from marjapussi_env.support.checks import InputError, first_line
from marjapussi_env.support.cores import usable_cores

from ..errors import RankLostError
from . import heartbeat
from .devices import computing_on, environment_variable, pick_device
from .heartbeat import Heartbeat
from .ranks import Ranks
from .torchrun import under_torchrun

_LOOPBACK_INTERFACES = {"linux": "lo", "darwin": "lo0"}
_COLLECTIVE_TIMEOUT = timedelta(hours=2)  # for a rank that is alive but busy, as with a snapshot
_WORKER = "marjapussi_training.runs.worker"
READY = b"ready\n"


class Hardware(NamedTuple):
    """The keys of a config that say where it runs."""

    device: str
    cores: int | None
    processes: int | None


def _join_group(stack: ExitStack, store: dist.Store, rank: int, size: int, pulse: Heartbeat) -> Ranks:
    """Join gloo's process group, until `stack` closes.

    The heartbeat has shown that every rank is there, so a long wait is a fault of the network.
    """
    store = dist.PrefixStore(pulse.token, store)  # an earlier run's addresses may still be in torchrun's store
    connect = partial(
        dist.init_process_group, "gloo", store=store, rank=rank, world_size=size, timeout=_COLLECTIVE_TIMEOUT
    )
    with ExitStack() as watching:
        watching.enter_context(pulse)
        try:
            pulse.call(connect, heartbeat.SILENCE_SECONDS)
        except RankLostError:
            raise
        except (RuntimeError, TimeoutError):
            pulse.report(
                f"{pulse.name} could not connect to the other ranks; on every machine, set GLOO_SOCKET_IFNAME "
                "to the network interface that reaches the others, such as eth0"
            )
            pulse.raise_if_lost()
        ranks = Ranks(torch.device("cpu"), joined=True, heartbeat=pulse)
        stack.push(partial(_leave_group, ranks))
        stack.push(watching.pop_all())  # on leaving, the others hear of it first
    return ranks


def _leave_group(ranks: Ranks, error_type: object, *details: object) -> None:
    if error_type is not None and ranks.gradient_group is not None:
        # Destroying an NCCL group waits for the other ranks, which may be gone or be waiting for this one.
        dist.distributed_c10d._abort_process_group(ranks.gradient_group)  # noqa: SLF001
    dist.destroy_process_group()


def join_locally(stack: ExitStack, meeting: str, rank: int, size: int) -> Ranks:
    """Join the processes that share the file `meeting`, until `stack` closes. Nothing listens on the network."""
    store = dist.FileStore(meeting, size)
    # Ctrl-Z suspends only the leader, and its workers must wait for it.
    pulse = Heartbeat(store, rank, size, patient=rank > 0)
    with environment_variable("GLOO_SOCKET_IFNAME", _LOOPBACK_INTERFACES[sys.platform]):
        return _join_group(stack, store, rank, size, pulse)


def process_count(processes: int | None, cores: int) -> int:
    """The number of local processes.

    The default is at most three, to save memory, and among those the one that leaves the fewest cores idle.
    """
    return processes or (cores if cores <= 3 else min((3, 2), key=lambda count: cores % count))


def _start_workers(stack: ExitStack, meeting: str, size: int, threads: int) -> list[subprocess.Popen[bytes]]:
    """Start the other local ranks, as plain subprocesses, so that the user's script is not run again.

    Each exits when its input closes, as it does when this process dies.
    """
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    workers = []
    for rank in range(1, size):
        command = [sys.executable, "-P", "-m", _WORKER, meeting, str(rank), str(size), str(threads)]
        pipe = subprocess.PIPE
        workers.append(
            stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, process_group=0))
        )
        stack.callback(workers[-1].kill)  # a frozen worker would not see its input close
    for worker in workers:
        if worker.stdout is None or READY not in iter(worker.stdout.readline, b""):
            raise RankLostError("a worker process could not start; set cores to 1 to train without them")
    return workers


def _worker_error(workers: list[subprocess.Popen[bytes]]) -> Exception | None:
    """Stop the workers, and return the error that one of them has sent."""
    for worker in workers:
        worker.kill()
        if sent := worker.communicate()[0]:
            return pickle.loads(sent)
    return None


def _join_torchrun(stack: ExitStack, hardware: Hardware | None) -> tuple[Ranks, Hardware]:
    """Join the ranks that torchrun started, and return them with the leader's hardware settings.

    They meet on the CPU first, so that all choose their devices by the leader's config and agree on a backend.
    """
    one_machine = os.environ["LOCAL_WORLD_SIZE"] == os.environ["WORLD_SIZE"]
    host = heartbeat.LOOPBACK if one_machine else os.environ["MASTER_ADDR"]
    try:
        store, rank, size = next(dist.rendezvous("env://", timeout=_COLLECTIVE_TIMEOUT))
        pulse = Heartbeat(store, rank, size, host)
    except (RuntimeError, OSError) as error:
        raise RankLostError(
            f"the ranks could not meet at rank 0's machine, {host} ({first_line(error)}); "
            "see the other ranks' output, and check that no firewall is between them"
        ) from error
    ranks = _join_group(stack, store, rank, size, pulse)
    shared: Hardware = ranks.from_leader(hardware)
    ranks.device = ranks.from_each(lambda: pick_device(shared.device))[ranks.rank]
    if set(ranks.from_all(ranks.device.type)) == {"cuda"} and dist.is_nccl_available():
        ranks.gradient_group = dist.new_group(backend="nccl", timeout=_COLLECTIVE_TIMEOUT)
    return ranks, shared


@contextmanager
def joined(hardware: Hardware | None) -> Iterator[Ranks]:
    """Start or join the run's processes, and set this one's device and threads. Only the leader gives `hardware`.

    Cores are shared out to processes, which scale better than torch's threads on so small a network.
    """
    workers: list[subprocess.Popen[bytes]] = []
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        if hardware is None or under_torchrun():
            ranks, hardware = _join_torchrun(stack, hardware)
            cores, size = hardware.cores or usable_cores(), int(os.environ["LOCAL_WORLD_SIZE"])
        else:
            device, cores = pick_device(hardware.device), hardware.cores or usable_cores()
            may_share = device.type == "cpu" and sys.platform in _LOOPBACK_INTERFACES and dist.is_available()
            size = process_count(hardware.processes, cores) if may_share else 1
            if size > 1:
                meeting = str(Path(stack.enter_context(tempfile.TemporaryDirectory()), "meeting"))
                workers = _start_workers(stack, meeting, size, max(cores // size, 1))
                ranks = join_locally(stack, meeting, 0, size)
            else:
                ranks = Ranks(device, joined=False)
        if hardware.processes not in (None, ranks.size):
            raise InputError(
                f"processes = {hardware.processes} cannot apply here, where the run has {ranks.size}: it needs a CPU "
                f"on Linux or macOS, and no torchrun; leave it out, or set it to {ranks.size}"
            )
        stack.enter_context(computing_on(ranks.device))
        torch.set_num_threads(max(cores // size, 1))
        try:
            yield ranks
        except RankLostError:
            if cause := _worker_error(workers):
                raise cause from None
            raise
