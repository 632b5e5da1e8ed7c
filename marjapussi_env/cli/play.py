from pathlib import Path
from typing import Annotated, Any

import typer

from ..agents.loading import load_model_agent, resolve
from ..agents.spec import AgentSpec
from ..game.record_files import checked_record_path, write_records
from ..game.rules import rules_from
from ..nn.shipped import PRETRAINED
from ..support.checks import InputError, whole_number
from ..support.files import free_name, holds_data
from ..support.shell import command_line
from ..table.prompt import play_at_prompt
from ..table.session import Session
from . import results, terminal

_SHIPPED_MODEL = AgentSpec(PRETRAINED)


@terminal.with_rule_flags
def play_command(
    variant: dict[str, Any],
    opponents: Annotated[str | None, typer.Argument(help=terminal.AGENT_HELP, show_default=PRETRAINED)] = None,
    partner: Annotated[str | None, typer.Option(help="With four players.", show_default="as the opponents")] = None,
    seat: Annotated[int, typer.Option(help="Your seat.")] = 0,
    model: Annotated[AgentSpec, terminal.agent_option("The model that gives hints.")] = _SHIPPED_MODEL,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same cards.")] = None,
    record: Annotated[Path | None, typer.Option(help="Write the finished deals to this new file.")] = None,
    overwrite: results.Overwrite = False,
) -> None:
    """Play a match in the terminal."""
    rules = rules_from(variant)
    whole_number("seat", seat, 0, rules.players - 1)
    if partner is not None and rules.players == 3:
        raise InputError("with three players everyone plays alone; leave out the partner")
    opponent = _SHIPPED_MODEL if opponents is None else opponents
    specs = [partner if partner is not None and place == 2 else opponent for place in range(1, rules.players)]
    if record:
        results.Destinations(record=checked_record_path(record, overwrite)).check(model, *specs)
    session, saved = Session(rules, seat, [resolve(spec, rules, 0, {}) for spec in specs], seed), False

    def save() -> None:
        nonlocal record, saved
        if record is None:
            return
        if not (saved or overwrite) and holds_data(record):
            taken, record = record, free_name(record)
            print(f"{taken} has appeared meanwhile, and is kept; this match is saved in {record}.")
        write_records(record, [session.record()])
        saved = True

    play_at_prompt(session, load_model_agent(model, rules), save)
    if saved:
        review = command_line("marjapussi", "analyze", record, "--seat", seat)
        print(f"The finished deals are saved. To review them: {review}")
