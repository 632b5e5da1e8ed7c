"""A heartbeat between the ranks, which tells a rank that is gone from one that is only slow.

Gloo and NCCL cannot: both just wait. So each rank keeps a TCP connection to the leader, and a thread at either end
sends an empty line every second, whatever the training is doing. When a connection closes or falls silent, the
leader tells the others which rank is lost.
"""

import logging
import queue
import secrets
import selectors
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import torch.distributed as dist

from ..errors import RankLostError

T = TypeVar("T")
SILENCE_SECONDS = 90  # a rank that is silent for this long is lost
GRACE_SECONDS = 5  # for a message that is already on its way
LOOPBACK = "127.0.0.1"
_FINISHED = "finished"
_INVITATION = "marjapussi/heartbeat"  # the store's key for the leader's port and token
_log = logging.getLogger(__name__)


@dataclass
class _Peer:
    """The connection to another rank."""

    name: str
    connection: socket.socket
    missed_beats: int = 0
    unread: bytes = b""

    def send(self, line: str) -> None:
        with suppress(OSError):  # reading finds out that it has gone
            self.connection.sendall(f"{line}\n".encode())


def _rank_name(rank: int) -> str:
    return f"rank {rank} on {socket.gethostname()}"


def _joining_limit(store: dist.Store) -> float:
    """How many seconds a rank waits for the others to join: the store's timeout."""
    return store.timeout.total_seconds()  # type: ignore[attr-defined]


def _read_line(connection: socket.socket) -> str:
    with connection.makefile("rb", buffering=0) as file:
        return file.readline(1024).decode(errors="replace").strip()


@contextmanager
def _warning_if_slow(awaited: Callable[[], str]) -> Iterator[None]:
    """Log a warning that names the `awaited` ranks if the block takes long.

    Being late is no error, since the user's script may do other work first.
    """
    message = "Still waiting for %s to join. If it has failed, stop this job and start it again."
    timer = threading.Timer(SILENCE_SECONDS, lambda: _log.warning(message, awaited()))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _accept_followers(store: dist.Store, size: int, host: str) -> tuple[list[_Peer], str]:
    """Wait for all the other ranks to connect. Return the connections, and the token that each had to show."""
    peers: dict[str, _Peer] = {}
    token = secrets.token_hex(16)
    dual = host != LOOPBACK and socket.has_dualstack_ipv6()
    # On several hosts, the leader's name may resolve to another address for itself than for the others.
    address, family = (LOOPBACK if host == LOOPBACK else "", 0), socket.AF_INET6 if dual else socket.AF_INET

    def missing() -> str:
        return ", ".join(f"rank {rank}" for rank in range(1, size) if str(rank) not in peers)

    with socket.create_server(address, family=family, dualstack_ipv6=dual) as server, _warning_if_slow(missing):
        server.settimeout(_joining_limit(store))
        store.set(_INVITATION, f"{server.getsockname()[1]} {token} {_rank_name(0)}")
        while missing():
            connection, greeting = server.accept()[0], ""
            connection.settimeout(GRACE_SECONDS)
            with suppress(OSError):
                greeting = _read_line(connection)
            shown_token, _, name = greeting.partition(" ")
            if shown_token == token:
                peers[name.split()[1]] = _Peer(name, connection)
            else:
                connection.close()
    store.delete_key(_INVITATION)  # torchrun's store outlives a run
    for peer in peers.values():
        peer.send("")
    return list(peers.values()), token


def _connect_to_leader(store: dist.Store, rank: int, host: str) -> tuple[list[_Peer], str]:
    """Connect to the leader, and wait until all ranks have. Return the connection and the leader's token."""
    with _warning_if_slow(lambda: "rank 0"):
        port, token, name = store.get(_INVITATION).decode().split(" ", 2)
    leader = _Peer(name, socket.create_connection((host, int(port)), SILENCE_SECONDS))
    leader.send(f"{token} {_rank_name(rank)}")
    leader.connection.settimeout(_joining_limit(store))
    _read_line(leader.connection)  # the first beat comes when all have joined
    return [leader], token


class Heartbeat:
    """A context manager that monitors the other ranks. They meet through `store`, at the leader's `host`.

    With `patient`, a peer is lost only when its connection closes, however long it is silent.
    """

    def __init__(self, store: dist.Store, rank: int, size: int, host: str = LOOPBACK, patient: bool = False) -> None:
        self.name, self._patient = _rank_name(rank), patient
        self._peers, self.token = (
            _connect_to_leader(store, rank, host) if rank else _accept_followers(store, size, host)
        )
        self._loss: Future[str] = Future()
        self._closed, self._reporting = threading.Event(), threading.Lock()
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()

    def __enter__(self) -> Self:
        # Daemons, unlike an executor's threads, since a call that waits for a lost rank never returns.
        self._caller = threading.Thread(target=self._run_calls, daemon=True)
        self._caller.start()
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def __exit__(self, error_type: object, *details: object) -> None:
        self._closed.set()
        self._calls.put(None)
        for peer in self._peers:
            if error_type is None:
                peer.send(_FINISHED)
            with suppress(OSError):
                peer.connection.shutdown(socket.SHUT_RDWR)
        # The thread holds its last call's tensors, and freeing those while Python exits aborts the process.
        self._caller.join(GRACE_SECONDS if error_type is None else 0)

    def call(self, function: Callable[[], T], timeout: float = float("inf")) -> T:
        """Call a function that waits for other ranks, and raise `RankLostError` if one is lost meanwhile.

        The function runs in a thread, since a collective operation cannot be interrupted.
        """
        result: Future[T] = Future()
        self._calls.put((function, result))
        deadline = time.monotonic() + timeout
        while not wait([result], 1).done:
            # A rank may leave as soon as its own part of an exchange is done, so ours may yet finish.
            if self._loss.done() and not wait([result], GRACE_SECONDS).done:
                raise RankLostError(self._loss.result())
            if time.monotonic() > deadline:
                raise TimeoutError(f"no answer in {timeout} seconds")
        return result.result()

    def raise_if_lost(self) -> None:
        """After a failed exchange, raise `RankLostError` if a lost rank was the cause."""
        if wait([self._loss], GRACE_SECONDS).done:
            raise RankLostError(self._loss.result()) from None

    def report(self, message: str) -> None:
        """End the run on every rank with this message, unless another came first."""
        with self._reporting:
            # A rank that is leaving sees the connections end that it has shut itself, and must blame nobody.
            if not (self._loss.done() or self._closed.is_set()):
                self._loss.set_result(message)
                for peer in self._peers:
                    peer.send(message)

    def _run_calls(self) -> None:
        for function, result in iter(self._calls.get, None):
            try:
                result.set_result(function())
            except BaseException as error:
                result.set_exception(error)

    def _beat(self) -> None:
        """The background thread: send a beat every second and read the peers', until one is lost or the run ends."""
        with selectors.DefaultSelector() as selector:
            for peer in self._peers:
                peer.connection.setblocking(False)
                selector.register(peer.connection, selectors.EVENT_READ, peer)
            while selector.get_map() and not self._loss.done() and not self._closed.is_set():
                for key in selector.get_map().values():
                    self._send_beat(key.data)
                next_beat = time.monotonic() + 1
                while (seconds := next_beat - time.monotonic()) > 0:
                    for key, _ in selector.select(seconds):
                        if not self._receive(key.data):
                            selector.unregister(key.fileobj)
        if self._loss.done() and not self._closed.wait(3 * GRACE_SECONDS):  # this rank is busy, as with a snapshot
            _log.warning("This process will stop when its present work is done: %s.", self._loss.result())
        self._closed.wait()
        for peer in self._peers:
            peer.connection.close()

    def _send_beat(self, peer: _Peer) -> None:
        peer.send("")
        peer.missed_beats += 1  # counted in our own beats, so that a job may be suspended as a whole
        if peer.missed_beats > SILENCE_SECONDS and not self._patient:
            self.report(
                f"{peer.name} has not answered for {SILENCE_SECONDS} seconds; "
                "check that machine and the network, then go on with --resume"
            )

    def _receive(self, peer: _Peer) -> bool:
        """Read what a peer has sent, and return whether more may come."""
        received = b""
        with suppress(OSError):
            received = peer.connection.recv(4096)
        if not received:
            self.report(f"{peer.name} has stopped; see its output for the cause, then go on with --resume")
            return False
        peer.missed_beats = 0
        *lines, peer.unread = (peer.unread + received).split(b"\n")
        message = next((line.decode() for line in lines if line), None)
        if message not in (None, _FINISHED):
            self.report(str(message))
        return message is None
