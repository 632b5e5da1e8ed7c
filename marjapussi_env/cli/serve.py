from typing import Annotated

import typer

from ..agents.spec import AgentSpec
from ..arena.analysis import DEFAULT_MODEL, WORLDS
from . import terminal


def serve_command(
    agents: Annotated[
        list[str] | None,
        typer.Argument(help=f"To sit with; the first is the default. {terminal.AGENT_HELP}", show_default="built-in"),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on. There is no password.")] = "127.0.0.1",
    allow_host: Annotated[list[str] | None, typer.Option(help="A further host name that browsers may use.")] = None,
    model: Annotated[AgentSpec, terminal.agent_option("The model that gives hints and reviews.")] = DEFAULT_MODEL,
    worlds: Annotated[int, typer.Option(help="Expert's effort in reviews.")] = WORLDS,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same cards, match by match.")] = None,
    game: Annotated[
        str | None, typer.Option(help="The game that the lobby opens on.", show_default="the first agent's")
    ] = None,
) -> None:
    """Open a card table in the browser, to play against agents and to review records."""
    from ..table.server import serve

    serve(agents or [], host, port, allow_host or [], model, worlds, seed, game)
