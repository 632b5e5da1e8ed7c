"""Results as data for other programs: JSON and CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from ..game.rules import GameRules


def plain_data(value: Any) -> Any:
    """A result as dicts and lists, so that it equals its own JSON when that is read back."""
    if isinstance(value, tuple):
        return [each if type(each) is float else plain_data(each) for each in value]
    if is_dataclass(value):
        return {each.name: plain_data(getattr(value, each.name)) for each in fields(value)}
    return value


def summary_headings(rules: GameRules) -> list[str]:
    """The CSV columns that a game with a `summary` adds for each pairing. Other games add none."""
    return [*rules.spec.part("summary").CSV_FIELDS, "truncation_rate"] if rules.spec.has("summary") else []


def summary_cells(rules: GameRules, per_deal: Any, truncation_rate: float | None) -> dict[str, object]:
    """A pairing's value for each of `summary_headings`."""
    figures = {**vars(per_deal), "truncation_rate": truncation_rate}
    return {name: figures[name] for name in summary_headings(rules)}


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 4)
    # A spreadsheet would run a name that begins like a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def csv_text(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([headings, *([_cell(value) for value in row] for row in rows)])
    return text.getvalue()
