"""The paragraphs and tables of the arena's results, which the commands print and Python shows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import singledispatch
from itertools import combinations_with_replacement, permutations
from typing import Any

from ..game.rules import GameRules
from ..render.report import Matrix, Report, Table, percent
from ..render.text import variant_text
from .breakdown import bin_text, clearest_differences
from .cross_play import CrossPlay
from .entrants import told_apart
from .evaluation import Evaluation
from .groups import SEEDS_AND_SHUFFLES, Comparison, Group
from .intervals import margin_of
from .lineups import Lineup
from .round_robin import Tournament
from .truncation import AnyResult, cut_off_text

_MOST_GAPS = 5


def points_text(difference: float, low: float, high: float) -> str:
    return f"{100 * difference:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def _played_text(result: Evaluation | Lineup) -> str:
    played = f"{result.matches:,} matches, {result.deals:,} deals, {result.truncation_rate:.1%} truncated"
    return f"{played}; {variant_text(result.rules)}; seed {result.seed}"


def _per_deal(rules: GameRules, names: Sequence[str], sides: Sequence[Any]) -> Report:
    if None in sides:
        return []
    columns = [rules.spec.part("tally").per_deal_texts(side) for side in sides]
    return [Table(["a deal", *names], [[label, *(each[label] for each in columns)] for label in columns[0]])]


def _summaries(rules: GameRules, heading: str, rows: Iterable[tuple[str, Any, float | None]]) -> Report:
    """A game's `summary`, if it has one, for rows of (name, its average deal, its share of cut-off matches)."""
    with_deals = [row for row in rows if row[1] is not None]
    if not (with_deals and rules.spec.has("summary")):
        return []
    names, sides, truncated = zip(*with_deals, strict=True)
    texts = [{heading: name, **rules.spec.part("summary").texts(side)} for name, side in zip(names, sides, strict=True)]
    if any(truncated):
        texts = [{**each, "cut off": f"{rate:.0%}"} for each, rate in zip(texts, truncated, strict=True)]
    return [Table(list(texts[0]), [list(each.values()) for each in texts])]


@singledispatch
def report_of(result: Any) -> Report:
    """A result's tables, without the notes on it."""
    raise NotImplementedError


@report_of.register
def _evaluation(result: Evaluation) -> Report:
    interval = f"95% interval {result.ci_low:.1%} to {result.ci_high:.1%}; par {result.par:.1%}"
    headline = f"{result.a_side} won {result.win_rate:.1%} against {result.b.name} ({interval})"
    if result.truncation_rate == 1:
        headline = f"No match of {result.a_side} against {result.b.name} had a winner"
    shipped = dict.fromkeys(each for each in (result.a, result.partner, result.b) if each and each.version)
    versions = [f"{model.name} plays with {model.version}, sha256 {model.sha256}" for model in shipped]
    return [
        [headline, *versions, _played_text(result)],
        *_per_deal(result.rules, told_apart([result.a_side, result.b.name]), [result.a_per_deal, result.b_per_deal]),
    ]


@report_of.register
def _lineup(result: Lineup) -> Report:
    numbers = [str(number + 1) for number in range(len(result.sides))]
    rows = [
        [number, side.name, percent(side.win_rate, side.ci_low, side.ci_high)]
        for number, side in zip(numbers, result.sides, strict=True)
    ]
    return [
        [_played_text(result), f"95% intervals; par {result.par:.1%}"],
        Table(["", "side", "matches won"], rows, left=2),
        *_per_deal(result.rules, numbers, [side.per_deal for side in result.sides]),
    ]


@report_of.register
def _tournament(result: Tournament) -> Report:
    order = result.ranking()
    rows = [
        [str(place), each.name, f"{each.rating:+.0f}", f"{each.ci_low:+.0f} to {each.ci_high:+.0f}"]
        for place, each in enumerate((result.standings[index] for index in order), 1)
    ]
    opponents = "two of the column" if result.rules.players == 3 else "the column"
    summaries = [
        (f"{a} against {b}", result.per_deal[i][j], result.truncation_rates[i][j])
        for (a, i), (b, j) in permutations(enumerate(order, 1), 2)
    ]
    return [
        [f"{variant_text(result.rules)}; {result.matches:,} matches a pairing; seed {result.seed}; 95% intervals"],
        Table(["", "agent", "Elo", "interval"], rows, left=2),
        [f"Matches won by the row against {opponents}, %"],
        Matrix([[result.cross_table[a][b] for b in order] for a in order]),
        *_summaries(result.rules, "pairing", summaries),
    ]


@report_of.register
def _cross_play(result: CrossPlay) -> Report:
    everyone = range(len(result.agents))
    pairs = {f"{i + 1} with {j + 1}": (i, j) for i, j in combinations_with_replacement(everyone, 2)}
    gaps = [[name, points_text(*gap)] for name, (i, j) in pairs.items() if (gap := result.pair_gaps[i][j])]
    summaries = [(name, result.per_deal[i][j], result.truncation_rates[i][j]) for name, (i, j) in pairs.items()]
    return [
        [
            f"{variant_text(result.rules)}; {result.matches:,} matches a pair; seed {result.seed}",
            "95% intervals, over shuffles",
        ],
        Table(["", "agent"], [[str(number), each.name] for number, each in enumerate(result.agents, 1)], left=2),
        [f"Matches won against {result.opponent.name} by the row, with the column as partner, %"],
        Matrix([[result.cell(i, j) for j in everyone] for i in everyone]),
        [
            f"Self-play {percent(*result.self_play)}; cross-play {percent(*result.cross_play)}",
            f"The gap is {points_text(*result.gap)} percentage points.",
        ],
        *([Table(["pair", "gap, % points"], gaps)] if len(gaps) > 1 else []),
        *_summaries(result.rules, "pair", summaries),
    ]


def _steps_text(steps: float) -> str:
    return f"{steps / 1e6:,.1f}M" if steps >= 1e6 else f"{steps / 1e3:.0f}k" if steps >= 1e4 else f"{steps:,.0f}"


def _span(group: Group, field: str, text: Callable[[float], str]) -> str:
    """The least and the most among a group's runs, or one figure if they read the same."""
    values = [getattr(run, field) for run in group.runs if run]
    return "-".join(dict.fromkeys([text(min(values)), text(max(values))])) if values else "-"


def _groups(groups: Sequence[Group]) -> Table:
    columns: dict[str, Callable[[Group], str]] = {
        "group": lambda each: each.name,
        "models": lambda each: str(len(each.models)),
        "matches won": lambda each: percent(each.win_rate, each.ci_low, each.ci_high),
        "worst": lambda each: f"{min(each.win_rates):.1%}",
        "best": lambda each: f"{max(each.win_rates):.1%}",
    }
    if any(run for each in groups for run in each.runs):
        columns["decisions"] = lambda each: _span(each, "steps", _steps_text)
        columns["minutes"] = lambda each: _span(each, "seconds", lambda seconds: f"{seconds / 60:,.1f}")
    return Table(list(columns), [[text(each) for text in columns.values()] for each in groups])


def _leads(result: Comparison) -> Report:
    """Each model's average deal and, where a group has several models, each group's lead."""
    models = [
        (model.name, per_deal, truncated)
        for group in result.groups
        for model, per_deal, truncated in zip(group.models, group.per_deal, group.truncation_rates, strict=True)
    ]
    report = _summaries(result.rules, "model", models)
    leads = [(each.name, each.lead) for each in result.groups if each.lead]
    if leads and len(models) > len(leads):
        text = result.rules.spec.part("summary").lead_text
        report.append(Table(["group", "lead a deal"], [[name, text(*lead)] for name, lead in leads]))
    return report


@report_of.register
def _comparison(result: Comparison) -> Report:
    over_seeds = [each.covers == SEEDS_AND_SHUFFLES for each in result.groups]
    played = f"{result.matches:,} matches a model against {result.opponent.name}"
    heading = [
        f"{variant_text(result.rules)}; {played}; seed {result.seed}",
        "95% intervals, over training seeds and shuffles" if any(over_seeds) else "95% intervals",
    ]
    if not all(over_seeds):
        heading.append(
            "For a single model they cover shuffles, and not training seeds: another seed may do better or worse."
        )
    report: Report = [heading, _groups(result.groups)]
    if result.differences:
        rows = [
            [
                f"{each.first} less {each.second}",
                f"{100 * each.difference:+.1f}",
                f"{100 * each.ci_low:+.1f} to {100 * each.ci_high:+.1f}",
            ]
            for each in result.differences
        ]
        report.append(Table(["difference", "% points", "interval"], rows))
    report += _leads(result)
    if result.unfinished:
        notes = [f"  {note}" for note in result.unfinished]
        report.append(["These runs are unfinished, and count like the others:", *notes])
    return report


def _breakdowns(rules: GameRules, key: str, sides: Mapping[str, Sequence[Any]]) -> Report:
    """Several sides' breakdowns as one table. `key` says whom the sides' short names stand for."""
    tally = rules.spec.part("tally")
    entries = [(getattr(each, tally.BY), side, each) for side, bins in sides.items() for each in bins]
    width = max(len(bin_text(tally.BINS, low)) for low in tally.BINS)
    digits = 2 if all(each.points < 10 for _, _, each in entries) else 0
    rows = [
        [
            f"{bin_text(tally.BINS, low):>{width}} {side}",
            f"{each.deals:,}",
            f"{each.points:.{digits}f}",
            *("{:.1f} ({:.1f}-{:.1f})".format(*(100 * value for value in getattr(each, name))) for name in tally.SHOWN),
        ]
        for low, side, each in sorted(entries, key=lambda entry: entry[0])
    ]
    headings = [tally.BIN_WORD, "deals", "points", *(tally.ENDINGS[name] for name in tally.SHOWN)]
    return [[f"{tally.HEADING}: % of those deals, with 95% intervals", key], Table(headings, rows)]


def breakdown_of(result: Evaluation | Lineup) -> Report:
    """How the deals end for each side and, in an evaluation, where A and B differ most clearly."""
    if isinstance(result, Lineup):
        sides = {f"({number})": side.breakdown for number, side in enumerate(result.sides, 1)}
        return _breakdowns(result.rules, "The sides are numbered as above.", sides)
    tally, ours, theirs = result.rules.spec.part("tally"), result.a_breakdown, result.b_breakdown
    gaps = [
        f"  {tally.BIN_WORD} {bin_text(tally.BINS, place)}, {tally.ENDINGS[name]}: A {a:.1%}, B {b:.1%}"
        for place, name, a, b in clearest_differences(ours, theirs, tally.BY, tally.SHOWN)[:_MOST_GAPS]
    ]
    return [
        *_breakdowns(result.rules, f"A is {result.a_side}, and B is {result.b.name}.", {"A": ours, "B": theirs}),
        ["The widest gaps between A's interval and B's:", *gaps] if gaps else ["A's and B's intervals all overlap."],
    ]


def _cut_off_notes(result: AnyResult, option: Callable[[str], str]) -> list[str]:
    """A note on the matches that had no winner, if there were any."""
    if not (cut_off := cut_off_text(result)):
        return []
    limit = f"{option('max_deals')} {result.max_deals}"
    note = f"{cut_off} at {limit}. Each counts as shared, which pulls win rates towards par."
    return [f"{note} The lead in points counts every deal." if result.rules.spec.has("summary") else note]


def _illegal_notes(result: AnyResult) -> list[str]:
    """A note on the illegal moves, if they were allowed for."""
    if result.on_illegal == "raise":
        return []
    if isinstance(result, Evaluation):
        counts = [(getattr(result, role).name, count) for role, count in result.illegal_moves.items()]
    elif isinstance(result, Lineup):
        names = [side.agents[turn].name for turn in range(len(result.sides[0].agents)) for side in result.sides]
        counts = list(zip(names, result.illegal_moves, strict=True))
    else:
        counts = list(result.illegal_moves.items())
    fate = "was replaced by a random one" if result.on_illegal == "random" else "lost its match"
    listed = ", ".join(f"{count:,} by {name}" for name, count in counts if count)
    return [f"Illegal or unreadable moves: {listed}. Each {fate}." if listed else "No move was illegal or unreadable."]


def _play_notes(result: Evaluation | Lineup, option: Callable[[str], str]) -> list[str]:
    """Notes on whether the precision was reached, and whether the records repeat."""
    notes = []
    if result.precision and result.precision_reached:
        notes.append(f"The precision of {100 * result.precision:g} points either way was reached.")
    elif result.precision:
        sides = result.sides if isinstance(result, Lineup) else (result,)
        margin = max(margin_of(side.win_rate, side.ci_low, side.ci_high) for side in sides)
        needed = float(f"{result.matches * (margin / result.precision) ** 2:.2g}")
        notes.append(
            f"It fell short of the precision: the interval reaches {100 * margin:.2f} points, "
            f"not {100 * result.precision:g}. That takes about {needed:,.0f} matches; raise {option('matches')}."
        )
    if result.repeated_records:
        notes.append(
            f"{result.repeated_records:,} of the {result.matches:,} recorded matches repeat another, move for move, "
            "since duplicate play reuses its shuffles. For a dataset, use `marjapussi collect`."
        )
    return notes


def notes_on(result: Any, option: Callable[[str], str] = str) -> Report:
    """What a reader must know beside a result's tables. `option` turns an argument's name into what the user types."""
    played = _play_notes(result, option) if isinstance(result, Evaluation | Lineup) else []
    return [[note] for note in _illegal_notes(result) + _cut_off_notes(result, option) + played]
