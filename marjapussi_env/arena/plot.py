"""A tournament's picture: the ratings beside the cross table."""

from pathlib import Path

import numpy as np
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure

from ..render.figures import plain_label, save_figure
from ..render.text import rules_text
from .round_robin import Tournament


def plot_tournament(result: Tournament, path: Path) -> None:
    order = result.ranking()
    standings, places = [result.standings[index] for index in order], np.arange(len(order))
    figure = Figure(figsize=(8 + 0.5 * len(order), 2 + 0.45 * len(order)), layout="constrained")
    ratings, table = figure.subplots(1, 2, sharey=True, width_ratios=[4, 1.5 + 0.5 * len(order)])

    ratings.hlines(places, [each.ci_low for each in standings], [each.ci_high for each in standings], color="#33506b")
    ratings.plot([each.rating for each in standings], places, "o", color="#33506b", markersize=4)
    ratings.set_yticks(places, [plain_label(each.name) + f"  ({place + 1})" for place, each in enumerate(standings)])
    ratings.set(title="Rating, with its 95% interval", xlabel="Elo")
    ratings.grid(alpha=0.25)
    ratings.spines[["top", "right"]].set_visible(False)

    rates = np.array([[(result.cross_table[a][b] or [np.nan])[0] for b in order] for a in order])
    norm = TwoSlopeNorm(1 / result.rules.sides, 0, 1)
    table.imshow(rates, cmap="RdBu", norm=norm, aspect="auto")
    for a, b in np.argwhere(~np.isnan(rates)):
        colour = "white" if abs(norm(rates[a, b]) - 0.5) > 0.3 else "black"
        table.text(b, a, f"{100 * rates[a, b]:.1f}", ha="center", va="center", color=colour)
    table.set_xticks(places, [f"({place + 1})" for place in places])
    table.set(title="Matches won, %", xlabel="against")
    table.tick_params(length=0)
    table.spines[:].set_visible(False)
    figure.suptitle(f"{rules_text(result.rules)}; {result.matches:,} matches a pairing")
    save_figure(figure, path)
