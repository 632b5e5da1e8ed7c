from pathlib import Path
from typing import Annotated, Any

import typer

from ..agents.loading import PRETRAINED, load_model_agent, resolve
from ..game.record_files import write_records
from ..game.rules import Rules
from ..support.checks import InputError, whole_number
from ..support.files import check_writable
from ..support.shell import command_line
from ..table.prompt import play_at_prompt
from ..table.session import Session
from . import terminal


@terminal.with_rule_flags
def play_command(
    variant: dict[str, Any],
    opponents: Annotated[str, typer.Argument(help=terminal.AGENT_HELP)] = PRETRAINED,
    partner: Annotated[str | None, typer.Option(help="With four players.", show_default="as the opponents")] = None,
    seat: Annotated[int, typer.Option(help="Your seat.")] = 0,
    model: Annotated[str, typer.Option(help="The model that gives hints.")] = PRETRAINED,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same cards.")] = None,
    record: Annotated[Path | None, typer.Option(help="Write the finished deals to this new file.")] = None,
) -> None:
    """Play a match in the terminal."""
    rules = Rules(**variant)
    whole_number("seat", seat, 0, rules.players - 1)
    if partner is not None and rules.players == 3:
        raise InputError("with three players everyone plays alone; leave out the partner")
    if record:
        check_writable(record)
        if record.exists():
            raise InputError(f"{record} exists already; name a new file")
    specs = [partner if partner and place == 2 else opponents for place in range(1, rules.players)]
    session = Session(rules, seat, [resolve(spec, rules, 0, {}) for spec in specs], seed)

    def save() -> None:
        if record:
            write_records(record, [session.record()])

    play_at_prompt(session, load_model_agent(model, rules), save)
    if record and record.exists():
        review = command_line("marjapussi", "analyze", record, "--seat", seat)
        print(f"The finished deals are saved. To review them: {review}")
