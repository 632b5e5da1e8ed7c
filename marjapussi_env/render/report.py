"""A report is a list of paragraphs and tables. This module writes one to a terminal, as plain text or as HTML.

Every piece of text in a report may be a user's, so all of it is escaped here.
"""

import html
import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from .text import printable

_FILE_WIDTH = 1000  # columns: a file has no edge to wrap at


@dataclass(frozen=True)
class Table:
    """A table whose first `left` columns are names, and the others figures."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1

    def alignment(self, column: int) -> str:
        return "left" if column < self.left else "right"


@dataclass(frozen=True)
class Matrix:
    """A square of rates with their intervals, whose rows and columns are numbered. An empty cell is None."""

    cells: Sequence[Sequence[tuple[float, float, float] | None]]

    def table(self, width: int = _FILE_WIDTH) -> Table:
        """The rates in per cent. If `width` columns are too few, each interval goes under its rate."""
        size = len(self.cells)
        numbers, rows = [str(number + 1) for number in range(size)], []
        roomy = size <= 3 or width == _FILE_WIDTH or width >= 21 * size + 6
        digits = 1 if roomy or width >= 14 * size + 6 else 0
        for number, cells in zip(numbers, self.cells, strict=True):
            texts = [[f"{100 * value:.{digits}f}" for value in each or ()] for each in cells]
            if roomy:
                rows.append([number, *("{} ({}-{})".format(*each) if each else "-" for each in texts)])
            else:
                rows.append([number, *(each[0] if each else "-" for each in texts)])
                rows.append(["", *("-".join(each[1:]) for each in texts)])
        return Table(["", *numbers], rows)


Block = list[str] | Table | Matrix  # a paragraph is a list of lines
Report = list[Block]


def percent(rate: float, low: float, high: float) -> str:
    """A rate with its interval, in per cent."""
    return f"{rate:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def _print_table(table: Table, console: Console) -> None:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, heading in enumerate(table.headings):
        drawn.add_column(printable(heading), justify="left" if column < table.left else "right", overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(printable, row))
    console.print(drawn)


def print_report(report: Report, console: Console) -> None:
    """Print the blocks with empty lines between them. Only a terminal gets them wrapped. Markup must be off."""
    if not console.is_terminal:
        console.width = _FILE_WIDTH
    for index, block in enumerate(report):
        if index:
            print(file=console.file)
        if isinstance(block, list):
            for line in map(printable, block):
                wrapped = textwrap.fill(line, console.width, break_on_hyphens=False) if console.is_terminal else line
                print(wrapped, file=console.file)
        else:
            _print_table(block.table(console.width) if isinstance(block, Matrix) else block, console)


def report_text(report: Report) -> str:
    """The report as a command would write it to a file."""
    text = io.StringIO()
    plain = Console(file=text, force_terminal=False, force_jupyter=False, markup=False, emoji=False, highlight=False)
    print_report(report, plain)
    return text.getvalue().rstrip("\n")


def _escaped(text: str) -> str:
    return html.escape(printable(text))


def _table_html(table: Table) -> str:
    def row(tag: str, texts: Sequence[str]) -> str:
        styles = (f"text-align:{table.alignment(column)};white-space:pre" for column in range(len(texts)))
        cells = (f'<{tag} style="{style}">{_escaped(text)}</{tag}>' for style, text in zip(styles, texts, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(row("td", each) for each in table.rows)
    return f'<table style="margin:0 0 1em"><thead>{row("th", table.headings)}</thead><tbody>{body}</tbody></table>'


def report_html(report: Report) -> str:
    """The report as HTML for a notebook, whose own style it takes."""
    parts = [
        f"<p>{'<br>'.join(map(_escaped, block))}</p>"
        if isinstance(block, list)
        else _table_html(block.table() if isinstance(block, Matrix) else block)
        for block in report
    ]
    # Without these classes, Jupyter would read the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
