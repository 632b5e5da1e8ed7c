"""The base class of all results, which shows one as a table, a CSV file or a figure, just as the commands do.

The modules that do the work import the result classes, and libraries that are slow to load, so they load on first use.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ..support.checks import InputError, shown
from ..support.files import check_suffix, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..render.report import Report
    from .exports import Rows

File = str | os.PathLike[str]


def _path_of(file: object) -> Path:
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"path must be the name of a file, not {shown(file)}")
    return Path(file).expanduser()


def saved(figure: "Figure", path: File | None) -> "Figure":
    """The figure, which is first written to `path` if there is one."""
    if path is not None:
        from ..render.figures import save_figure

        save_figure(figure, _path_of(path))
    return figure


class Result:
    """A result. `print` shows the table that its command prints, and so does a notebook."""

    _CSV_DECIMALS = 4

    def report(self) -> "Report":
        """Its paragraphs and tables. It is for this package."""
        from .reports import notes_on, report_of

        return [*report_of(self), *notes_on(self)]

    def csv_rows(self) -> "Rows":
        """The rows of its CSV file. It is for this package."""
        from .csv_tables import rows_of

        return rows_of(self)

    def figure(self) -> "Figure":
        """A new figure of it. It is for this package."""
        from .charts import figure_of

        return figure_of(self)

    def __repr__(self) -> str:
        from ..render.report import report_text

        return report_text(self.report())

    def _repr_html_(self) -> str:
        from ..render.report import report_html

        return report_html(self.report())

    def to_csv(self, path: File | None = None) -> str:
        """Its table as CSV text, which is also written to `path` if you give one."""
        from .exports import csv_text

        text = csv_text(self.csv_rows(), self._CSV_DECIMALS)
        if path is not None:
            check_suffix(_path_of(path), ".csv")
            write_atomically(_path_of(path), text)
        return text

    def plot(self, path: File | None = None) -> "Figure":
        """Its matplotlib figure, which is also written to `path` if you give one: PNG, SVG or PDF."""
        return saved(self.figure(), path)
