"""Results as data for other programs: JSON and CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

Rows = Sequence[Mapping[str, object]]  # of a table, each with its cells by heading


def plain_data(value: Any) -> Any:
    """A result as dicts and lists, so that it equals its own JSON when that is read back."""
    if isinstance(value, tuple):
        return [each if type(each) is float else plain_data(each) for each in value]
    if is_dataclass(value):
        return {each.name: plain_data(getattr(value, each.name)) for each in fields(value)}
    return value


def _cell(value: object, decimals: int) -> object:
    if isinstance(value, float):
        return round(value, decimals)
    # A spreadsheet would run a name that begins like a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def csv_text(rows: Rows, decimals: int = 4) -> str:
    """The rows under a line of headings, which come in the order of their first use. A missing cell is empty."""
    text, headings = io.StringIO(), dict.fromkeys(heading for row in rows for heading in row)
    writer = csv.DictWriter(text, list(headings), lineterminator="\n")
    writer.writeheader()
    writer.writerows({heading: _cell(value, decimals) for heading, value in row.items()} for row in rows)
    return text.getvalue()
