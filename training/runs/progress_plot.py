"""A run's `progress.png`: its win rates against time, beside PPO's diagnostics and how it bids."""

from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from marjapussi_env.render.figures import Plot, plain_label, save_figure
from marjapussi_env.support.run_folder import PLOT_FILE, read_metrics, win_rates_in

_POINTS = 300
_PANELS = {
    "ppo/entropy": "Entropy",
    "ppo/kl": "KL divergence",
    "ppo/clip_fraction": "Clip fraction",
    "ppo/value_loss": "Value loss",
    "ppo/explained_variance": "Explained variance",
    "time/decisions_per_second": "Decisions a second",
}
_AUCTION_PANELS = {  # a further row, for a run that has these metrics
    "deals/with_contract": "Deals with a contract",
    "deals/contract": "Mean contract",
    "deals/made": "Contracts made",
}
_SHARES = ("deals/with_contract", "deals/made")


def run_figure(folder: Path, updates: int, par: float) -> Figure:
    """A figure of the metrics of a run that has had so many `updates`. `par` is the win rate between equal sides."""
    # Diagnostics are averaged over spans of updates, so a long run takes no more memory than a short one.
    sums: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(lambda: [0.0, 0.0, 0.0]))
    strength = defaultdict(list)
    for metrics in read_metrics(folder):
        minutes = metrics["seconds"] / 60
        for baseline, rate_and_interval in win_rates_in(metrics).items():
            strength[baseline].append((minutes, *rate_and_interval))
        for name in metrics.keys() & (_PANELS | _AUCTION_PANELS).keys():
            span = sums[name][int(metrics["updates"]) * _POINTS // max(updates, 1)]
            span[:] = span[0] + minutes, span[1] + metrics[name], span[2] + 1

    panels = _AUCTION_PANELS | _PANELS if sums.keys() & _AUCTION_PANELS.keys() else _PANELS
    names = list(panels)
    rows = [["won", "won", *names[first : first + 3]] for first in range(0, len(names), 3)]
    figure = Plot(figsize=(13, 1.2 + 2 * len(rows)), layout="constrained")
    axes = figure.subplot_mosaic(rows)  # type: ignore[arg-type]
    won = axes["won"]
    for baseline, points in strength.items():
        times, rates, lows, highs = zip(*points, strict=True)
        (line,) = won.plot(times, rates, marker="o", markersize=4, label=plain_label(f"against {baseline}"))
        won.fill_between(times, lows, highs, color=line.get_color(), alpha=0.2, linewidth=0)
    won.axhline(par, color="grey", linestyle=":", label="par")
    won.set(title="Matches won, with 95% intervals", ylim=(0, 1.01))
    won.yaxis.set_major_formatter(PercentFormatter(1))
    won.legend(loc="lower right", frameon=False)
    for name, title in panels.items():
        spans = sums[name].values()
        axes[name].plot([x / n for x, _, n in spans], [y / n for _, y, n in spans], linewidth=1, color="#33506b")
        axes[name].set_title(title, fontsize=10)
        if name in _SHARES:
            axes[name].set_ylim(0, 1.01)
            axes[name].yaxis.set_major_formatter(PercentFormatter(1))
    for panel in axes.values():
        panel.set_xlim(left=0)
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("minutes", fontsize=10)
    return figure


def plot_run(folder: Path, updates: int, par: float) -> None:
    """Write that figure to the run's folder."""
    save_figure(run_figure(folder, updates, par), folder / PLOT_FILE)
