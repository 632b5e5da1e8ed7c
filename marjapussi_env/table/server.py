"""Starting and stopping the server."""

import contextlib
import gc
import socket

from ..agents.lookahead import MAX_WORLDS
from ..agents.spec import AgentSpec
from ..game.game import Game
from ..render.text import printable
from ..support.checks import InputError, clipped, seed_key, whole_number
from ..support.extras import needs_extra
from .hints import hint
from .roster import Roster, table_kinds

with needs_extra("table"):
    import uvicorn

    from .analysis_queue import AnalysisQueue
    from .browser_match import Match
    from .guard import Guard, is_loopback
    from .routes import Table


def _listen(host: str, port: int) -> socket.socket:
    if not host:  # to a socket that would mean every address
        raise InputError("--host is empty; give an address, such as 127.0.0.1")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {clipped(host)}, port {port}: {cause}; choose another --port or --host"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an acknowledgement
    return listener


def _warm_up(roster: Roster) -> None:
    """Compile the engine now, and not during somebody's first move."""
    at_random = Roster([AgentSpec("random")], roster.model(roster.first_table().rules))
    for kind in table_kinds():
        match = Match(at_random, {"rules": kind._asdict()}, 0)
        game = Game(kind.rules)
        hint(roster.model(kind.rules), game.view(game.turn))
        while not (state := match.state())["lastResult"]:
            choices = state["choices"]
            match.move({"action": (choices["cards"] or [choices["calls"][0]["action"]])[0], "after": state["after"]})


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, analyses: AnalysisQueue) -> None:
        super().__init__(config)
        self._analyses = analyses

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._analyses.close()  # first, since the requests that wait for it must end
        await super().shutdown(sockets)


def serve(
    agents: list[str],
    host: str,
    port: int,
    names: list[str],
    model: AgentSpec,
    worlds: int,
    seed: int | None,
    game: str | None,
) -> None:
    """Serve the table until Ctrl-C. `names` are further host names that browsers may use; the lobby opens on `game`."""
    whole_number("worlds", worlds, 1, MAX_WORLDS)
    seed_key(seed)
    import torch

    torch.set_num_threads(1)  # a move is too small to share out, and matches run side by side
    with _listen(host, port) as listener:
        roster = Roster(agents, model)
        analyses = AnalysisQueue(worlds)
        app = Guard(Table(roster, analyses, seed, game).app(), host, names)
        _warm_up(roster)
        gc.freeze()  # a full collection over all of torch would stall somebody's move for a tenth of a second
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        print(printable(f"The table is at http://{shown}:{listener.getsockname()[1]}/ (Ctrl-C stops it)"), flush=True)
        if not is_loopback(host):
            print("Anyone who can reach this machine can use it.", flush=True)
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=5)
        with contextlib.suppress(KeyboardInterrupt):
            _Server(config, analyses).run([listener])
