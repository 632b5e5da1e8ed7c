"""The `marjapussi` command. Torch and matplotlib are imported only by the commands that need them."""

import sys
from typing import Annotated, NoReturn

import typer

from ..version import __version__
from .advise import advise_command
from .analyze import analyze_command
from .collect import collect_command
from .compare import compare_command
from .crossplay import crossplay_command
from .eval import eval_command
from .exploit import exploit_command
from .export import export_command
from .lineup import lineup_command
from .play import play_command
from .replay import replay_command
from .serve import serve_command
from .terminal import new_app, run_app
from .tournament import tournament_command
from .train import train_command

app = new_app()
app.command("train")(train_command)
app.command("eval")(eval_command)
app.command("lineup")(lineup_command)
app.command("tournament")(tournament_command)
app.command("compare")(compare_command)
app.command("crossplay")(crossplay_command)
app.command("exploit")(exploit_command)
app.command("collect")(collect_command)
app.command("export")(export_command)
app.command("replay")(replay_command)
app.command("analyze")(analyze_command)
app.command("advise")(advise_command)
app.command("play")(play_command)
app.command("serve")(serve_command)


@app.callback(invoke_without_command=True)
def _root(version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False) -> None:
    """Marjapussi for reinforcement learning: train agents by self-play, and measure them."""
    if version:
        print(f"marjapussi-env {__version__}")
        raise typer.Exit


def main() -> NoReturn:
    run_app(app, sys.argv[1:] or ["--help"])
