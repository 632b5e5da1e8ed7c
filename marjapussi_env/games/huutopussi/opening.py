"""Setting up a deal of Huutopussi, and how positions and records write that. `Opening` in `game/spec.py` explains."""

from typing import Any

from marjapussi_env.game.notation import members
from marjapussi_env.game.position import Position, by_side
from marjapussi_env.game.setup import checked_seat, deal_hands, new_match, scores_within
from marjapussi_env.support.checks import InputError

from .kernels import open_deal
from .kernels import state as s
from .kernels.scoring import score_change, sides_in_porvoo, winning_sides
from .rules import HuutopussiRules

SETUP_KEYS: tuple[str, ...] = ()
STORY_KEYS: tuple[str, ...] = ()
RECORD_KEYS: dict[str, Any] = {}
MAX_SCORE = 10**12  # either way: more than a billion deals can lose


def checked_scores(rules: HuutopussiRules, scores: object, name: str) -> s.Ints:
    checked, row = scores_within(rules, scores, name, -MAX_SCORE, MAX_SCORE), rules.empty_row()
    row[s.SCORES : s.SCORES + rules.sides] = checked
    if winning_sides(row, s.NOBODY):
        raise InputError(f"{name} of {checked.tolist()} would have ended the match: a side wins above {s.GOAL}")
    return checked


def _dealt_by(row: s.Row, dealer: int) -> s.Row:
    row[s.DEALER] = dealer % row[s.PLAYERS]
    open_deal(row)
    return row


def set_up(rules: HuutopussiRules, key: int, scores: object, hands: object, forehand: object, **own: Any) -> s.Row:
    row = new_match(rules, key, scores)
    if forehand is not None:
        _dealt_by(row, checked_seat(rules, "forehand", forehand) - 1)
    if hands is not None:
        deal_hands(rules, row, hands)
    return row


def of_story(rules: HuutopussiRules, deal: int, scores: object, forehand: object, dealer: object, **own: Any) -> s.Row:
    first = 0 if forehand is None else checked_seat(rules, "forehand", forehand)
    row = _dealt_by(new_match(rules, 0, scores), first - 1 if dealer is None else checked_seat(rules, "dealer", dealer))
    if forehand is not None and first != row[s.FOREHAND]:
        raise InputError(f"the forehand is on the dealer's left, seat {row[s.FOREHAND]}")
    row[s.DEAL_NUMBER] = deal
    if "last" in own:
        _set_last_deal(rules, row, own["last"])
    return row


def _set_last_deal(rules: HuutopussiRules, row: s.Row, groups: list[list[Any]]) -> None:
    """Write a position's field `last`, which is `last_deal` as groups of numbers, into the row."""
    wrong = InputError("last is damaged, or does not lead to these scores; it can be left out")
    sides, bids = (rules.sides,), range(s.LOWEST_BID, s.HIGHEST_BID + 1, s.STEP)
    # For each group, its field, how many numbers it may have, what they may be, and what stands for none.
    shapes = [
        (s.LAST_SCORES, sides, range(-MAX_SCORE, MAX_SCORE + 1), 0),
        (s.LAST_POINTS, sides, range(s.HIGHEST_BID + 1), 0),
        (s.LAST_DECLARER, (0, 1), range(rules.players), s.NOBODY),
        (s.LAST_BID, (0, 1), bids, 0),
        (s.LAST_CONTRACT, (0, 1), bids, 0),
        (s.LAST_TRICK_SIDE, (1,), range(rules.sides), 0),
        (s.LAST_MARRIAGE_POINTS, sides, range(0, sum(s.MARRIAGE_POINTS) + 1, 20), 0),
        (s.LAST_TRICKS, sides, range(rules.hand_size + 1), 0),
        (s.LAST_FIRST_BIDDER, (0, 1), range(rules.players), 0),
    ]
    groups = [*groups, []] if len(groups) == len(shapes) - 1 else groups  # the last may be left out
    if len(groups) != len(shapes) or len({len(group) for group in groups[2:5]}) > 1:
        raise wrong
    for group, (field, sizes, allowed, none) in zip(groups, shapes, strict=True):
        if len(group) not in sizes or not all(type(number) is int and number in allowed for number in group):
            raise wrong
        row[field : field + max(len(group), 1)] = group or none
    row[s.LAST_FIRST_BIDDER] = sum(1 << seat for seat in groups[-1])
    if not _is_possible_last_deal(rules, row):
        raise wrong
    row[s.LAST_PORVOO] = sides_in_porvoo(row)


def _is_possible_last_deal(rules: HuutopussiRules, row: s.Row) -> bool:
    """Whether the row's account of the latest deal is consistent, gives its scores, and leaves the match open."""
    sides = range(rules.sides)
    return (
        row[s.LAST_BID] <= row[s.LAST_CONTRACT]
        and (row[s.LAST_BID] or not row[s.LAST_FIRST_BIDDER])
        and sum(row[s.LAST_TRICKS + side] for side in sides) == rules.hand_size
        and row[s.LAST_TRICKS + row[s.LAST_TRICK_SIDE]] > 0
        and all(row[s.LAST_MARRIAGE_POINTS + side] <= row[s.LAST_POINTS + side] for side in sides)
        and all(row[s.SCORES + side] == row[s.LAST_SCORES + side] + score_change(row, side) for side in sides)
        and not winning_sides(row, row.item(s.LAST_DECLARER))
    )


def of_record(rules: HuutopussiRules, deal: int, scores: object, dealer: int, **own: Any) -> s.Row:
    return of_story(rules, deal, scores, None, dealer)


def in_record(position: Position) -> dict[str, object]:
    return {"scores": list(position.scores), "dealer": position.dealer}


def in_position(position: Position) -> dict[str, object]:
    last, over, groups = position.last_deal, position.phase == "over", None
    if last and not over:
        groups = [last.scores_before, last.points, last.declarer, last.bid, last.contract, last.last_trick]
        groups += [last.marriage_points, last.tricks, *members(position.row.item(s.LAST_FIRST_BIDDER))]
    # A finished deal is told from its start, like any other.
    scores = by_side(position, s.LAST_SCORES if over else s.SCORES)
    return {"last": groups, "scores": scores, "forehand": position.forehand}
