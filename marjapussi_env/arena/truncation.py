"""Counting the matches of a result that were cut off at `max_deals`, with no winner."""

from .cross_play import CrossPlay
from .evaluation import Evaluation
from .groups import Comparison
from .lineups import Lineup
from .round_robin import Tournament

AnyResult = Evaluation | Lineup | Comparison | CrossPlay | Tournament


def _rates(result: AnyResult) -> list[float]:
    """The truncation rate of each pairing that was played."""
    if isinstance(result, Evaluation | Lineup):
        return [result.truncation_rate]
    if isinstance(result, Comparison):
        return [rate for group in result.groups for rate in group.truncation_rates]
    mirrored = result.rules.sides == 2  # then cells (i, j) and (j, i) are the same matches
    rows = (row[i:] if mirrored else row for i, row in enumerate(result.truncation_rates))
    return [rate for row in rows for rate in row if rate is not None]


def cut_off_text(result: AnyResult) -> str:
    """A clause that says how many matches were cut off. Empty if none was."""
    rates = _rates(result)
    count, played = round(sum(rates) * result.matches), len(rates) * result.matches
    return f"{count:,} of the {played:,} matches {'was' if count == 1 else 'were'} cut off" if count else ""
