"""Comparing models, or groups of them, such as algorithms with several training seeds each."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..agents.factories import is_agent
from ..agents.loading import Spec
from ..agents.mixtures import Mixture
from ..agents.spec import AgentSpec
from ..game.rules import GameRules, checked_rules
from ..support.checks import InputError, flag, one_of, sequence, shown
from .chunks import OnIllegal
from .duplicate import DEFAULT_MAX_DEALS, Progress
from .entrants import Entrant, told_apart
from .evaluation import Evaluation
from .exports import plain_data
from .intervals import Rate, mean_interval_over_seeds, paired_difference, seed_margin, seeds_less_model
from .learning import CurvePoint, RunLog, Training, run_log
from .results import File, Result, saved
from .series import illegal_moves_in, load_all, play_series

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_MODELS = 1000
CURVE_AXES = ("decisions", "time")
SHUFFLES, SEEDS_AND_SHUFFLES, SOME_SEEDS = "shuffles", "seeds and shuffles", "one group's seeds, and shuffles"


@dataclass(frozen=True)
class Group:
    """The result of a group of models, such as one method's training seeds.

    The interval is for the mean of all the models that this method could train, on all possible shuffles.
    With a single model, it is for that model alone.
    """

    name: str
    win_rate: float
    ci_low: float
    ci_high: float
    models: tuple[Entrant, ...]
    win_rates: tuple[float, ...]
    covers: str  # the sources of variance in the interval; `shuffles` with a single model
    runs: tuple[Training | None, ...]  # for each model; None if it is not a run folder's
    per_deal: tuple[Any, ...]  # for each model, the game's figures for its average deal
    truncation_rates: tuple[float, ...]  # for each model, the share of its matches that were cut off
    lead: Rate | None  # the mean lead in points a deal, in a game that reports one; its interval is as `covers` says


@dataclass(frozen=True)
class Difference:
    """The first group's win rate less the second's."""

    first: str
    second: str
    difference: float
    ci_low: float
    ci_high: float
    covers: str  # the sources of variance in the interval


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """The result of `compare`."""

    groups: tuple[Group, ...]
    differences: tuple[Difference, ...]
    opponent: Entrant
    matches: int  # of each model
    rules: GameRules
    seed: int
    version: str
    unfinished: tuple[str, ...]  # a sentence on each run that has not spent its budget; it still counts
    max_deals: int
    on_illegal: OnIllegal
    illegal_moves: dict[str, int] = field(hash=False)  # by the agent's name, in all its pairings

    def to_dict(self) -> dict[str, Any]:
        """The result as `compare --json` prints it."""
        return plain_data(self)

    def plot(self, path: File | None = None, axis: str = "decisions") -> "Figure":
        """Its figure, with learning curves if it was made with `curves=True`. Their `axis` may be `"time"`."""
        from .charts import comparison_figure

        return saved(comparison_figure(self, one_of("axis", axis, CURVE_AXES) == "time"), path)


def unfinished_in(group: Group) -> list[str]:
    """A sentence on each of its runs that has not spent its budget."""
    return [
        f"{model.name} in {group.name} stopped at "
        + (f"{min(run.progress, 0.99):.0%} of its budget" if run.progress else f"{run.steps:,} decisions")
        for model, run in zip(group.models, group.runs, strict=True)
        if run and run.progress < 1
    ]


def difference_of(ours: NDArray[np.float64], theirs: NDArray[np.float64], sides: int) -> Rate:
    """The paired difference of two groups' win rates, from their outcomes as (models, sets) on the same shuffles."""
    paired = ours.mean(axis=0) - theirs.mean(axis=0)
    seeds = [each.mean(axis=1) for each in (ours, theirs) if len(each) > 1]
    if not seeds:
        return paired_difference(paired, 1 / sides)
    if len(seeds) == 1:
        return seeds_less_model(paired, ours if len(ours) > 1 else theirs, 1 / sides)
    # The interval is for values from 0 to 1, so the difference is mapped there and back.
    mean, low, high = mean_interval_over_seeds((paired + 1) / 2, seed_margin(*seeds) / 2)
    return 2 * mean - 1, 2 * low - 1, 2 * high - 1


def _members(groups: object) -> dict[str, list[Spec]]:
    if isinstance(groups, list | tuple) and all(isinstance(each, str | os.PathLike) for each in groups):
        groups = dict(zip(told_apart([os.fspath(each) for each in groups]), groups, strict=True))
    if not isinstance(groups, Mapping) or not groups:
        raise InputError(
            f"groups must be a dict from names to lists of agents, or a list of agents' names, not {shown(groups)}"
        )
    members: dict[str, list[Spec]] = {}
    for name, specs in groups.items():
        alone = isinstance(specs, str | os.PathLike | Mixture) or is_agent(specs)
        members[str(name)] = [specs] if alone else sequence(f"the group {shown(name)}", specs)
        if not members[str(name)]:
            raise InputError(f"the group {shown(name)} has no models")
    if (count := sum(map(len, members.values()))) > MAX_MODELS:
        raise InputError(f"a comparison takes at most {MAX_MODELS:,} models, not {count:,}")
    return members


def _group(name: str, results: Sequence[Evaluation], runs: Sequence[Training | None]) -> Group:
    rates, models = tuple(result.win_rate for result in results), tuple(result.a for result in results)
    if len(results) == 1:
        figures, covers = (rates[0], results[0].ci_low, results[0].ci_high), SHUFFLES
    else:
        outcomes = np.mean([each.outcomes for each in results], axis=0)
        figures, covers = mean_interval_over_seeds(outcomes, seed_margin(rates)), SEEDS_AND_SHUFFLES
    spec, per_deal = results[0].rules.spec, tuple(result.a_per_deal for result in results)
    lead = spec.part("summary").mean_lead(per_deal) if spec.has("summary") and None not in per_deal else None
    truncated = tuple(result.truncation_rate for result in results)
    return Group(name, *figures, models, rates, covers, tuple(runs), per_deal, truncated, lead)


def _ending_in(curve: list[CurvePoint], log: RunLog, result: Evaluation) -> list[CurvePoint]:
    """The learning curve, with the final model's result as its last point if the log has none there."""
    end = log.training(())
    return (
        curve
        if curve and curve[-1].steps == end.steps
        else [*curve, CurvePoint(end.steps, end.seconds, result.win_rate)]
    )


def compare(
    groups: Mapping[str, Sequence[Spec] | Spec] | Sequence[Spec],
    opponent: Spec,
    rules: GameRules | None = None,
    matches: int = 1000,
    seed: int | None = 0,
    *,
    curves: bool = False,
    max_deals: int = DEFAULT_MAX_DEALS,
    workers: int | None = None,
    on_illegal: OnIllegal = "raise",
    progress: Progress | None = None,
) -> Comparison:
    """Play every model against `opponent` on the same shuffles. Given a list of names, each agent is its own group.

    A group's interval covers both the training seeds and the shuffles, and a single model's only the shuffles. With
    `curves`, each run folder gets a learning curve: from its log if it measured this opponent, or else by playing its
    snapshots too.
    """
    rules, members, curves = checked_rules(rules), _members(groups), flag("curves", curves)
    specs = [spec for each in members.values() for spec in each]
    *models, against = load_all([*specs, opponent], rules)
    logs = [run_log(model) for model in models]
    logged_name = str(opponent) if isinstance(opponent, AgentSpec) else opponent
    points = [log.logged_curve(logged_name, rules) if log and curves else [] for log in logs]
    snapshots = [
        (index, *snapshot)
        for index, log in enumerate(logs)
        if log and curves and not points[index]
        for snapshot in log.snapshots(specs[index])
    ]
    players = models + load_all([agent for *_, agent in snapshots], rules)
    pairings = [(each, against, None) for each in players]
    results = play_series(pairings, rules, matches, seed, max_deals, workers, on_illegal, progress)
    for (index, steps, seconds, _), result in zip(snapshots, results[len(models) :], strict=True):
        points[index].append(CurvePoint(steps, seconds, result.win_rate))
    runs = (
        log.training(_ending_in(curve, log, result) if curves else ()) if log else None
        for log, curve, result in zip(logs, points, results, strict=False)
    )

    summaries, outcomes, remaining = [], {}, iter(results)
    for name, each in members.items():
        own = list(islice(remaining, len(each)))
        outcomes[name] = np.array([result.outcomes for result in own])
        summaries.append(_group(name, own, list(islice(runs, len(each)))))
    differences = tuple(
        Difference(
            first.name,
            second.name,
            *difference_of(outcomes[first.name], outcomes[second.name], rules.sides),
            first.covers if first.covers == second.covers else SOME_SEEDS,
        )
        for first, second in combinations(summaries, 2)
    )
    last, unfinished = results[-1], tuple(note for group in summaries for note in unfinished_in(group))
    return Comparison(
        tuple(summaries),
        differences,
        last.b,
        last.matches,
        rules,
        last.seed,
        last.version,
        unfinished,
        last.max_deals,
        on_illegal,
        illegal_moves_in(results),
    )
