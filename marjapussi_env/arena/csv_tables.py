"""The rows of the arena's results in a CSV file."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from ..game.rules import GameRules
from .cross_play import CrossPlay
from .evaluation import Evaluation
from .exports import Rows
from .groups import Comparison, unfinished_in
from .learning import Training
from .lineups import Lineup
from .round_robin import Tournament

_RATE = ("win_rate", "ci_low", "ci_high")


def _named(names: Sequence[str], values: Sequence[object] | None) -> dict[str, object]:
    """Cells by their headings. Without values, the cells are empty."""
    return dict(zip(names, values, strict=True)) if values else dict.fromkeys(names)


def _fields(thing: object, *names: str) -> dict[str, object]:
    return {name: getattr(thing, name) for name in names}


def _summary(rules: GameRules, per_deal: Any, truncation_rate: float | None) -> dict[str, object]:
    """The cells that a game with a `summary` adds for each pairing. Other games add none."""
    if not rules.spec.has("summary"):
        return {}
    names = rules.spec.part("summary").CSV_FIELDS
    return {**(_fields(per_deal, *names) if per_deal else dict.fromkeys(names)), "truncation_rate": truncation_rate}


@singledispatch
def rows_of(result: Any) -> Rows:
    """A result as a table with one heading line."""
    raise NotImplementedError


def _side(
    result: Evaluation | Lineup, side: object, name: str, rate: Sequence[float], per_deal: Any, illegal_moves: int
) -> dict[str, Any]:
    played = _fields(result, "matches", "truncation_rate") | {"illegal_moves": illegal_moves}
    return {"side": side, "agent": name, **_named(_RATE, rate), **played, **(vars(per_deal) if per_deal else {})}


@rows_of.register
def _evaluation(result: Evaluation) -> Rows:
    """A row for each agent. With three players, B's figures are those of one of its two seats."""
    rate, illegal = (result.win_rate, result.ci_low, result.ci_high), result.illegal_moves
    rest = [(1 - each) / (result.rules.sides - 1) for each in (result.win_rate, result.ci_high, result.ci_low)]
    return [
        _side(result, "a", result.a_side, rate, result.a_per_deal, illegal["a"] + illegal.get("partner", 0)),
        _side(result, "b", result.b.name, rest, result.b_per_deal, illegal["b"]),
    ]


def breakdown_rows(result: Evaluation) -> Rows:
    """Both of an evaluation's breakdowns, with a row for each side and bin."""
    tally, rows = result.rules.spec.part("tally"), []
    for side, agent, bins in (("a", result.a_side, result.a_breakdown), ("b", result.b.name, result.b_breakdown)):
        for each in bins:
            row = {"side": side, "agent": agent, **_fields(each, tally.BY, "deals", "points")}
            for name in tally.ENDINGS:
                row |= _named((name, f"{name}_low", f"{name}_high"), getattr(each, name))
            rows.append(row)
    return rows


@rows_of.register
def _lineup(result: Lineup) -> Rows:
    """A row for each side."""
    illegal = np.reshape(result.illegal_moves, (-1, len(result.sides))).sum(axis=0).tolist()
    return [
        _side(result, number, side.name, (side.win_rate, side.ci_low, side.ci_high), side.per_deal, illegal[number - 1])
        for number, side in enumerate(result.sides, 1)
    ]


@rows_of.register
def _tournament(result: Tournament) -> Rows:
    """A row for each agent and opponent."""
    return [
        {
            "agent": own.name,
            "rating": round(own.rating, 1),
            "rating_low": round(own.ci_low, 1),
            "rating_high": round(own.ci_high, 1),
            "opponent": other.name,
            **_named(_RATE, cell),
            "matches": result.matches,
            **_summary(result.rules, result.per_deal[i][j], result.truncation_rates[i][j]),
        }
        for i, own in enumerate(result.standings)
        for j, other in enumerate(result.standings)
        if (cell := result.cross_table[i][j])
    ]


@rows_of.register
def _cross_play(result: CrossPlay) -> Rows:
    """A row for each agent and partner, with the gap of that pair."""
    return [
        {
            "agent": agent.name,
            "partner": partner.name,
            **_named(_RATE, result.cell(i, j)),
            **_named(("gap", "gap_low", "gap_high"), result.pair_gaps[i][j]),
            "opponent": result.opponent.name,
            "matches": result.matches,
            **_summary(result.rules, result.per_deal[i][j], result.truncation_rates[i][j]),
        }
        for i, agent in enumerate(result.agents)
        for j, partner in enumerate(result.agents)
    ]


def _mean_budget(runs: Sequence[Training | None]) -> dict[str, object]:
    if not (budgets := [(run.steps, run.seconds, run.progress) for run in runs if run]):
        return {}
    steps, seconds, progress = np.mean(budgets, axis=0).tolist()
    return {"steps": round(steps), "seconds": seconds, "progress": progress}


@rows_of.register
def _comparison(result: Comparison) -> Rows:
    """A row for each group, difference and model, as the column `kind` says."""
    groups, differences, models = [], [], []
    for group in result.groups:
        figures = _fields(group, *_RATE, "covers") | _mean_budget(group.runs)
        if group.lead:
            figures |= _named(("lead", "lead_low", "lead_high"), group.lead)
        groups.append({"kind": "group", "group": group.name, **figures, "unfinished": "; ".join(unfinished_in(group))})
        for index, model in enumerate(group.models):
            figures = {"win_rate": group.win_rates[index], **_mean_budget([group.runs[index]])}
            figures |= _summary(result.rules, group.per_deal[index], group.truncation_rates[index])
            models.append({"kind": "model", "group": group.name, "model": model.name, **figures})
    for each in result.differences:
        figures = _fields(each, "difference", "ci_low", "ci_high", "covers")
        differences.append({"kind": "difference", "group": each.first, "less": each.second, **figures})
    headings = ["kind", "group", "less", "model", "win_rate", "difference", "ci_low", "ci_high", "covers"]
    empty = dict.fromkeys([*headings, "steps", "seconds", "progress", "unfinished"])
    shared = {"opponent": result.opponent.name, "matches": result.matches}
    return [empty | shared | row for row in [*groups, *differences, *models]]
