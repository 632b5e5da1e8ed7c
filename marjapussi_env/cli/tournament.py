from typing import Annotated, Any

import typer

from ..agents.spec import BUILT_IN_NAMES, AgentSpec
from ..arena.duplicate import DEFAULT_MAX_DEALS
from ..arena.round_robin import MAX_AGENTS, tournament
from ..game.rules import rules_from
from ..support.checks import InputError
from ..support.run_folder import snapshots_of
from . import results, terminal


def _snapshots(text: str) -> list[str]:
    """An agent for each snapshot of the run folder that `text` names, with the same options."""
    spec = AgentSpec.parse(text)
    if spec.model is None or spec.model in BUILT_IN_NAMES:
        return []
    return [str(spec.with_model(path)) for path in snapshots_of(spec.model)]


@terminal.with_rule_flags
def tournament_command(
    variant: dict[str, Any],
    agents: Annotated[list[str], typer.Argument(help=terminal.AGENT_HELP)],
    snapshots: Annotated[
        bool, typer.Option("--snapshots", help="Enter each run folder's snapshots. A folder alone implies it.")
    ] = False,
    matches: Annotated[int, typer.Option(help="For each pairing.")] = 1000,
    seed: terminal.Seed = 0,
    max_deals: results.MaxDeals = DEFAULT_MAX_DEALS,
    workers: terminal.Workers = None,
    on_illegal: results.OnIllegalMove = "raise",
    as_json: terminal.Json = False,
    csv: results.Csv = None,
    plot: results.Plot = None,
) -> None:
    """Play a round robin, and rate the agents on the Elo scale."""
    if snapshots or len(agents) == 1:
        agents = [each for agent in agents for each in _snapshots(agent) or [agent]]
    if len(agents) == 1:
        raise InputError(
            f"a tournament takes 2 to {MAX_AGENTS} agents; name more, or a run folder with several snapshots"
        )
    outputs = results.Destinations(as_json, csv, plot)
    outputs.check(*agents)
    with terminal.progress_bar("Playing") as show:
        result = tournament(
            agents,
            rules_from(variant),
            matches,
            seed,
            max_deals=max_deals,
            workers=workers,
            on_illegal=on_illegal,
            progress=show,
        )
    outputs.report(result)
