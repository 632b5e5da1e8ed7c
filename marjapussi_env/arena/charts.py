"""The arena's figures. Each fits a paper's column, and tells its parts apart by shape and shade as well as colour."""

from collections.abc import Mapping, Sequence
from functools import singledispatch
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from ..game.rules import GameRules
from ..render.figures import COLUMN, paper_figure, plain_label
from ..render.text import variant_text
from .analysis import Decision
from .breakdown import bin_text
from .cross_play import CrossPlay
from .evaluation import Evaluation
from .groups import SHUFFLES, Comparison, Group
from .intervals import Rate
from .learning import mean_curve
from .lineups import Lineup
from .round_robin import Tournament
from .truncation import AnyResult, cut_off_text

_COLOURS = ("#12355b", "#e07b00", "#1b8a6b", "#b0245a", "#56a8d9", "#6b6b6b")
_LINES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))
_MARKERS = "os^DvP*"
_CELL = 0.55  # inches across, for a rate over its interval
_NAMES = 0.9  # inches at the left


def _style(index: int) -> dict[str, Any]:
    cycles = {"color": _COLOURS, "linestyle": _LINES, "marker": _MARKERS}
    return {key: choices[index % len(choices)] for key, choices in cycles.items()}


def _small_print(axes: Axes, lines: Sequence[str], below: float) -> None:
    """Write small print `below` points under the axes."""
    place: dict[str, Any] = {"xycoords": ("figure fraction", "axes fraction"), "textcoords": "offset points"}
    axes.annotate("\n".join(lines), (0, 0), (2, -below), **place, va="top", size=6, annotation_clip=False)


def _caption(axes: Axes, result: AnyResult, lines: Sequence[str], below: float) -> None:
    """Write a result's small print, with a last line on any matches that were cut off."""
    if cut_off := cut_off_text(result):
        lines = [*lines, f"{cut_off} with no winner; each counts as shared."]
    _small_print(axes, lines, below)


def _numbered(names: Sequence[str]) -> list[str]:
    return [f"{plain_label(name, 28)}  ({number})" for number, name in enumerate(names, 1)]


def _heat_map(axes: Axes, names: Sequence[str], cells: Sequence[Sequence[Rate | None]]) -> None:
    """Draw a matrix of win rates, darker for more. The shades span at least ten points, so noise stays faint."""
    rates = np.array([[cell[0] if cell else np.nan for cell in row] for row in cells])
    middle, span = (np.nanmin(rates) + np.nanmax(rates)) / 2, max(np.nanmax(rates) - np.nanmin(rates), 0.1)
    shades = 0.5 + 0.85 * (rates - middle) / span
    axes.imshow(shades, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    for (row, column), shade in np.ndenumerate(shades):
        if cell := cells[row][column]:
            rate, low, high = (100 * value for value in cell)
            look: dict[str, Any] = {"ha": "center", "color": "white" if shade > 0.62 else "black"}
            axes.text(column, row + 0.02, f"{rate:.1f}", va="bottom", size=7.5, **look)
            axes.text(column, row + 0.1, f"{low:.1f}–{high:.1f}", va="top", size=6, **look)
    axes.set_yticks(range(len(names)), _numbered(names))
    axes.set_xticks(range(len(names)), [f"({number})" for number in range(1, len(names) + 1)])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _matrix_width(agents: int) -> float:
    return max(COLUMN, _NAMES + _CELL * agents)


@singledispatch
def figure_of(result: Any) -> Figure:
    """A new figure of a result."""
    raise NotImplementedError


@figure_of.register
def _tournament(result: Tournament) -> Figure:
    order, width = result.ranking(), _matrix_width(len(result.standings))
    standings, places = [result.standings[index] for index in order], np.arange(len(order))
    names, heights = [each.name for each in standings], [0.2 + 0.15 * len(order), 0.34 * len(order)]
    with paper_figure(sum(heights) + 0.6, width) as figure:
        grid = {"left": _NAMES / width, "right": 0.98, "top": 1, "bottom": 0, "hspace": 1.2 / sum(heights)}
        ratings, table = figure.subplots(2, height_ratios=heights, gridspec_kw=grid)
        lows, highs = [each.ci_low for each in standings], [each.ci_high for each in standings]
        ratings.hlines(places, lows, highs, color=_COLOURS[0])
        ratings.plot([each.rating for each in standings], places, "o", color=_COLOURS[0])
        ratings.set_yticks(places, _numbered(names))
        ratings.set(title="Rating, with its 95% interval", xlabel="Elo", ylim=(len(order) - 0.4, -0.6))
        ratings.grid(alpha=0.25)
        _heat_map(table, names, [[result.cross_table[a][b] for b in order] for a in order])
        table.set(title="Matches won, %", xlabel="against two of" if result.rules.players == 3 else "against")
        _caption(table, result, [f"{variant_text(result.rules)}; {result.matches:,} matches a pairing"], 28)
    return figure


@figure_of.register
def _cross_play(result: CrossPlay) -> Figure:
    everyone, width = range(len(result.agents)), _matrix_width(len(result.agents))
    with paper_figure(0.42 * len(everyone), width) as figure:
        axes = figure.subplots(gridspec_kw={"left": _NAMES / width, "right": 0.98, "top": 1, "bottom": 0})
        _heat_map(
            axes, [each.name for each in result.agents], [[result.cell(i, j) for j in everyone] for i in everyone]
        )
        axes.set(title=f"Matches won against {plain_label(result.opponent.name, 24)}, %", xlabel="with the partner")
        gap, low, high = (100 * value for value in result.gap)
        played = f"{variant_text(result.rules)}; {result.matches:,} matches a pair; 95% intervals"
        _caption(
            axes,
            result,
            [f"Self-play less cross-play: {gap:+.1f} % points ({low:+.1f} to {high:+.1f})", played],
            28,
        )
    return figure


def _breakdowns(result: Evaluation | Lineup, sides: Mapping[str, Sequence[Any]]) -> Figure:
    """A panel for each way in which a deal can end. `sides` has each side's breakdown, by its label."""
    tally = result.rules.spec.part("tally")
    bins, rows = tally.BINS, len(tally.ENDINGS) // 2
    ticks = bins[:: -(-len(bins) // 6)]
    with paper_figure(1.1 * rows) as figure:
        grid = {"left": 0.12, "right": 0.98, "top": 1, "bottom": 0, "hspace": 0.32, "wspace": 0.25}
        panels = figure.subplots(rows, 2, sharex=True, gridspec_kw=grid)
        for axes, (name, title) in zip(panels.T.flat, tally.ENDINGS.items(), strict=True):
            for index, side in enumerate(sides.values()):
                rates = np.full((len(bins), 3), np.nan)
                for each in side:
                    rates[bins.index(getattr(each, tally.BY))] = getattr(each, name)
                axes.plot(bins, 100 * rates[:, 0], **_style(index), markersize=2.4, clip_on=False)
                known = np.pad(np.isfinite(rates[:, 0]), 1)
                alone = known[1:-1] & ~known[:-2] & ~known[2:]  # a band needs two bins, so these get a bar
                axes.vlines(np.array(bins)[alone], *(100 * rates[alone].T[1:]), color=_COLOURS[index], alpha=0.4)
                axes.fill_between(bins, *(100 * rates.T[1:]), color=_COLOURS[index], alpha=0.2, linewidth=0)
            axes.set_title(title, pad=4)
            axes.set_xticks(ticks, [bin_text(bins, low) if low == bins[-1] else str(low) for low in ticks])
            axes.set_ylim(max(axes.get_ylim()[0], 0), min(axes.get_ylim()[1], 100))
            axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            axes.grid(alpha=0.25)
        panels[rows // 2, 0].set_ylabel("share of those deals, %", y=0.5 if rows % 2 else 1.16)  # midway down
        for axes in panels[-1]:
            axes.set_xlabel(tally.AXIS)
        _legend(panels[-1, 0], list(sides))
        played = f"{variant_text(result.rules)}; {result.matches:,} matches; 95% intervals"
        _caption(panels[-1, 0], result, [played], 34 + 10 * len(sides))
    return figure


@figure_of.register
def _evaluation(result: Evaluation) -> Figure:
    a, b = f"A: {plain_label(result.a_side, 32)}, won {result.win_rate:.1%}", f"B: {plain_label(result.b.name, 40)}"
    return _breakdowns(result, {a: result.a_breakdown, b: result.b_breakdown})


@figure_of.register
def _lineup(result: Lineup) -> Figure:
    sides = {
        f"({number}) {plain_label(side.name, 32)}, won {side.win_rate:.1%}": side.breakdown
        for number, side in enumerate(result.sides, 1)
    }
    return _breakdowns(result, sides)


def _legend(axes: Axes, labels: list[str]) -> None:
    """Draw a legend under the axes. It takes ten points a line."""
    handles = [Line2D([], [], **_style(index)) for index in range(len(labels))]
    look: dict[str, Any] = {"borderpad": 0, "borderaxespad": 0, "labelspacing": 0.4, "handlelength": 3}
    inches = axes.get_position().height * axes.get_figure().get_figheight()  # type: ignore[union-attr]
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(0, -0.42 / inches), **look)


def _draw_curve(axes: Axes, group: Group, index: int, by_time: bool) -> None:
    runs, axis, unit = (
        [run for run in group.runs if run and run.curve],
        "seconds" if by_time else "steps",
        60 if by_time else 1,
    )
    if runs:
        places, means, lows, highs = mean_curve(runs, axis).T
        axes.plot(places / unit, 100 * means, **_style(index), markevery=-(-len(places) // 12))
        axes.fill_between(places / unit, 100 * lows, 100 * highs, color=_style(index)["color"], alpha=0.18, linewidth=0)
    for end in (run.curve[-1] for run in runs if run.progress < 1):
        axes.plot(getattr(end, axis) / unit, 100 * end.win_rate, "x", color=_style(index)["color"])


def _draw_result(axes: Axes, group: Group, index: int) -> None:
    style = {**_style(index), "linestyle": "none"}
    axes.vlines(index + 1, 100 * group.ci_low, 100 * group.ci_high, color=style["color"])
    axes.plot(index + 1, 100 * group.win_rate, **style, markersize=4)
    for rate, run in zip(group.win_rates, group.runs, strict=True) if len(group.models) > 1 else ():
        axes.plot(index + 1.25, 100 * rate, "x" if run and run.progress < 1 else ".", color=style["color"])


@figure_of.register
def comparison_figure(result: Comparison, by_time: bool = False) -> Figure:
    """The groups' final results, beside any learning curves."""
    groups, has_curves = result.groups, any(run and run.curve for group in result.groups for run in group.runs)
    with paper_figure(1.9, max(COLUMN, (2.2 if has_curves else 0) + 0.22 * len(groups))) as figure:
        grid = {"left": 0.13, "right": 0.98, "top": 1, "bottom": 0, "wspace": 0.1}
        ends_width = max(0.65, 0.22 * len(groups))
        widths = [2.0, ends_width] if has_curves else [ends_width]
        panels = figure.subplots(1, len(widths), sharey=True, squeeze=False, width_ratios=widths, gridspec_kw=grid)[0]
        curves, ends = panels[0], panels[-1]
        for index, group in enumerate(groups):
            _draw_curve(curves, group, index, by_time)
            _draw_result(ends, group, index)
        if has_curves:
            curves.set(title="In training", xlabel="minutes" if by_time else "decisions")
            curves.set_xlim(left=0)
            curves.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            if not by_time:
                curves.xaxis.set_major_formatter(EngFormatter(sep=""))
        numbers = range(1, len(groups) + 1)
        ends.set_xticks(numbers, [f"({number})" for number in numbers])
        ends.set(title="At the end" if has_curves else "", xlim=(0.5, len(groups) + 0.6))
        ends.set_ylim(max(ends.get_ylim()[0], -1), min(ends.get_ylim()[1], 101))
        curves.set_ylabel(f"won against {plain_label(result.opponent.name, 20)}, %")
        for axes in panels:
            axes.grid(axis="y", alpha=0.25)

        labels = [
            f"({number}) {plain_label(group.name, 32)}"
            + (f", {len(group.models)} models" if len(group.models) > 1 else "")
            for number, group in enumerate(groups, 1)
        ]
        _legend(curves, labels)
        notes = [f"{variant_text(result.rules)}; {result.matches:,} matches a model at the end; 95% intervals"]
        if any(group.covers == SHUFFLES for group in groups):
            notes.append("A single model's interval covers shuffles, and not training seeds.")
        notes += [f"× {plain_label(note, 200)}" for note in result.unfinished]
        _caption(curves, result, notes, 34 + 10 * len(groups))
    return figure


def attacks_figure(attacks: Mapping[str, Evaluation]) -> Figure:
    """The win rate of each attack on one agent, against par."""
    results, places = list(attacks.values()), range(len(attacks))
    rates, lows, highs = 100 * np.array([(each.win_rate, each.ci_low, each.ci_high) for each in results]).T
    with paper_figure(0.2 + 0.25 * len(attacks)) as figure:
        axes = figure.subplots(gridspec_kw={"left": _NAMES / COLUMN, "right": 0.98, "top": 1, "bottom": 0})
        axes.axvline(100 * results[0].par, color=_COLOURS[-1], linestyle=":")
        axes.hlines(places, lows, highs, color=_COLOURS[0])
        axes.plot(rates, places, "o", color=_COLOURS[0])
        axes.set_yticks(places, [f"{name}\n{each.matches:,} matches" for name, each in attacks.items()])
        axes.set(title=f"Attacks on {plain_label(results[0].b.name, 28)}", xlabel="matches won, %")
        axes.set_ylim(len(attacks) - 0.4, -0.6)
        axes.grid(axis="x", alpha=0.25)
        _caption(axes, results[0], [f"{variant_text(results[0].rules)}; 95% intervals; the dotted line is par"], 28)
    return figure


def chances_figure(seats: Mapping[str, Sequence[Decision]], rules: GameRules) -> Figure:
    """Each seat's chance of winning at its decisions, with a cross on the costly ones. `seats` goes by their labels."""
    moves: dict[int, int] = {}  # the last decision of each deal, which sets that deal's scale
    for each in (each for own in seats.values() for each in own):
        moves[each.deal] = max(moves.get(each.deal, 0), each.move)
    with paper_figure(1.7) as figure:
        axes = figure.subplots(gridspec_kw={"left": 0.13, "right": 0.98, "top": 1, "bottom": 0})
        for index, own in enumerate(seats.values()):
            places = np.array([each.deal + (each.move - 1) / moves[each.deal] for each in own])
            chances, costly = np.array([100 * each.win_chance for each in own]), [each.costly for each in own]
            axes.plot(places, chances, **_style(index), markevery=-(-len(own) // 12))
            axes.plot(places[costly], chances[costly], "x", color=_COLOURS[index], markersize=7)
        axes.set(title="Chance of winning the match, as each seat sees it", xlabel="deal", ylabel="%", ylim=(0, 100))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.25)
        _legend(axes, [plain_label(label, 40) for label in seats])
        _small_print(axes, [f"{variant_text(rules)}; × marks a costly move"], 34 + 10 * len(seats))
    return figure
