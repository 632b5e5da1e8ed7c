"""The heartbeat, between ranks that are threads of this process."""

import os
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import torch.distributed as dist
from helpers import TINY
from run_folders import at_update

from marjapussi_training import train
from marjapussi_training.errors import RankLostError
from marjapussi_training.parallel import heartbeat, processes
from marjapussi_training.parallel.heartbeat import Heartbeat


@pytest.fixture(autouse=True)
def short_limits(monkeypatch):
    monkeypatch.setattr(heartbeat, "SILENCE_SECONDS", 3)
    monkeypatch.setattr(heartbeat, "GRACE_SECONDS", 0.5)


@pytest.fixture
def for_ever():
    """Stands for an exchange with a peer that gloo or NCCL never reports as gone."""
    over = threading.Event()
    yield lambda: over.wait(60)
    over.set()


def meet(size, store=None, patient=False):
    store = store or dist.HashStore()
    with ThreadPoolExecutor(size) as pool:
        return list(pool.map(lambda rank: Heartbeat(store, rank, size, patient=patient), range(size)))


def crash(pulse):
    with suppress(ZeroDivisionError), pulse:
        raise ZeroDivisionError


@pytest.mark.parametrize("lost", [0, 2])
def test_every_other_rank_names_the_one_that_has_stopped(for_ever, lost):
    ranks = meet(3)
    with ranks[2 - lost] as first, ranks[1] as second:
        crash(ranks[lost])
        for pulse in (first, second):
            with pytest.raises(RankLostError, match=f"^rank {lost} on .* has stopped; .* --resume"):
                pulse.call(for_ever)


def test_the_thread_of_the_exchanges_ends_with_the_run():
    leader, other = meet(2)
    with other:
        with leader:
            thread = leader.call(threading.current_thread)
            assert thread.is_alive()
        assert not thread.is_alive()


def test_a_leader_that_is_shutting_its_connections_blames_no_other_rank(for_ever):
    leader, other = meet(2)
    with other:
        with leader:
            leader._closed.set()
            leader.report("rank 2 has stopped")  # as when it reads the end of a connection that it has just shut
            leader._peers[0].connection.shutdown(socket.SHUT_RDWR)
        with pytest.raises(RankLostError, match=r"^rank 0 on"):
            other.call(for_ever)


@pytest.mark.slow
def test_a_silent_rank_is_named_even_by_one_that_is_busy(for_ever, monkeypatch):
    warned = threading.Event()
    monkeypatch.setattr(heartbeat._log, "warning", lambda _, loss: "rank 2" in loss and warned.set())
    leader, other, silent = meet(3)
    with leader, other:
        assert warned.wait(60)
        with pytest.raises(RankLostError, match=r"^rank 2 on .* has not answered for 3 seconds"):
            other.call(for_ever)
    crash(silent)


def test_a_worker_waits_for_a_suspended_leader_and_one_that_finishes_is_not_lost(monkeypatch):
    leader, worker = meet(2, patient=True)
    monkeypatch.setattr(heartbeat, "SILENCE_SECONDS", 0)
    with worker:
        worker.raise_if_lost()
        with leader:
            pass
        worker.raise_if_lost()


def test_a_late_rank_is_named_and_a_stranger_cannot_take_its_place(monkeypatch):
    monkeypatch.setattr(heartbeat, "SILENCE_SECONDS", 1)
    store, warned = dist.HashStore(), threading.Event()
    monkeypatch.setattr(heartbeat._log, "warning", lambda _, awaited: awaited == "rank 1" and warned.set())
    with ThreadPoolExecutor(1) as pool:
        leader = pool.submit(Heartbeat, store, 0, 2)
        with socket.create_connection((heartbeat.LOOPBACK, int(store.get(heartbeat._INVITATION).split()[0]))) as other:
            other.sendall(b"guess rank 1 on elsewhere\n")
            assert other.recv(1) == b""
        assert warned.wait(60)
        with Heartbeat(store, 1, 2) as late, leader.result():
            assert late.token == leader.result().token
    assert meet(2, store)[1].token != late.token


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it has no worker processes")
@pytest.mark.parametrize(("name", "cause"), [("SIGKILL", "has stopped"), ("SIGSTOP", "has not answered")])
def test_a_local_worker_that_is_killed_or_frozen_ends_the_run(tmp_path, monkeypatch, no_plots, name, cause):
    start, workers = processes._start_workers, []
    monkeypatch.setattr(processes, "_start_workers", lambda *given: workers.extend(start(*given)) or workers)
    harm = at_update(1, lambda: os.kill(workers[0].pid, getattr(signal, name)))
    with pytest.raises(RankLostError, match=f"^rank 1 on .* {cause}"):
        train(TINY, tmp_path, cores=2, progress=harm)
    assert workers[0].poll() is not None
    assert train(None, tmp_path, resume=True).steps == TINY.steps
