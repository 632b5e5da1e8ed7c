"""The result of `train`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from marjapussi_env.arena.exports import Rows
from marjapussi_env.arena.results import Result
from marjapussi_env.support.run_folder import MODEL_FILE, read_metrics
from marjapussi_env.support.shell import command_line

from ..config import Config

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from marjapussi_env.render.report import Report


@dataclass(frozen=True, repr=False)
class Run(Result):
    """A finished or stopped run. Its CSV has the metrics of each update, and its plot is that of `progress.png`."""

    folder: Path
    config: Config
    steps: int
    seconds: float
    stopped_by: int | None  # the number of the signal, if one came before the budget was spent
    win_rates: dict[str, tuple[float, float, float]]  # of the finished model, by baseline, with intervals
    device: str  # of the first rank
    _CSV_DECIMALS = 12  # a divergence or a learning rate may be tiny

    @property
    def model(self) -> Path:
        """The path of the run's model file."""
        return self.folder / MODEL_FILE

    @property
    def resume_command(self) -> str:
        """The command line that goes on with this run."""
        return command_line("marjapussi", "train", "--resume", "--out", self.folder)

    def report(self) -> "Report":
        """Its paragraphs. It is for this package."""
        if self.stopped_by:
            return [[f"Stopped and saved at {self.steps:,} decisions. To go on: {self.resume_command}"]]
        took = f"{self.steps:,} decisions in {self.seconds / 60:.1f} minutes"
        rates = [
            f"It wins {rate:.1%} of matches against {baseline} (95% interval {low:.1%} to {high:.1%})."
            for baseline, (rate, low, high) in self.win_rates.items()
        ]
        return [[f"Trained a {self.config.variant.players}-player model on {took}: {self.model}", *rates]]

    def csv_rows(self) -> Rows:
        """A row for each update. It is for this package."""
        logged = read_metrics(self.folder)
        return [{name: value for name, value in metrics.items() if name != "version"} for metrics in logged]

    def figure(self) -> "Figure":
        """A new figure of it. It is for this package."""
        from .progress_plot import run_figure

        return run_figure(self.folder, len(self.csv_rows()), 1 / self.config.variant.sides)
