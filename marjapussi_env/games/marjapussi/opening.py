"""Setting up a deal of Marjapussi, and writing that in positions and records. It implements `game.spec.Opening`."""

from typing import Any

from marjapussi_env.game.position import Position, by_side
from marjapussi_env.game.setup import checked_seat, deal_hands, new_match, scores_within
from marjapussi_env.support.checks import InputError, flag, whole_number

from .fields import TALLIES
from .kernels import open_deal
from .kernels import state as s
from .kernels.scoring import score_after
from .rules import Rules

SETUP_KEYS: tuple[str, ...] = ("carry",)
STORY_KEYS: tuple[str, ...] = ("carry", "club_ace_rule")
RECORD_KEYS: dict[str, Any] = {"carry": (int, 0), "club_ace_rule": (bool | None, None)}
MAX_CARRY = 1_000_000


def checked_scores(rules: Rules, scores: object, name: str) -> s.Ints:
    return scores_within(rules, scores, name, 0, s.GOAL - 1)


def set_up(rules: Rules, key: int, scores: object, hands: object, forehand: object, **own: Any) -> s.Row:
    row = new_match(rules, key, scores)
    if own.get("carry") is not None:
        row[s.CARRY] = whole_number("carry", own["carry"], 0, MAX_CARRY)
    if forehand is not None:
        row[s.DEALER], row[s.CLUB_ACE_RULE] = (checked_seat(rules, "forehand", forehand) - 1) % rules.players, False
        open_deal(row)
    if hands is not None:
        deal_hands(rules, row, hands)
    return row


def of_story(rules: Rules, deal: int, scores: object, forehand: object, dealer: object, **own: Any) -> s.Row:
    row, by_ace = new_match(rules, 0, scores), flag("club_ace_rule", own.get("club_ace_rule", False))
    if by_ace and (deal or row[s.SCORES : s.SCORES + rules.sides].any()):
        raise InputError("club_ace_rule is for a match's first deal, with all scores 0 (rule 2.2)")
    dealers_left = None if dealer is None else (checked_seat(rules, "dealer", dealer) + 1) % rules.players
    first = (dealers_left or 0) if forehand is None else checked_seat(rules, "forehand", forehand)
    if dealers_left not in (None, first) and not by_ace:
        raise InputError(f"the forehand is on the dealer's left, seat {dealers_left}, unless club_ace_rule picked him")
    row[s.DEAL_NUMBER], row[s.FOREHAND], row[s.CLUB_ACE_RULE] = deal, first, by_ace
    row[s.DEALER] = ((first if dealers_left is None else dealers_left) - 1) % rules.players
    row[s.CARRY] = 0 if own.get("carry") is None else whole_number("carry", own["carry"], 0, MAX_CARRY + deal)
    if "last" in own:
        _set_last_deal(rules, row, own["last"])
    return row


def _set_last_deal(rules: Rules, row: s.Row, groups: list[list[Any]]) -> None:
    """Check a position's `last` field, which is the previous deal's result, and write it into the row."""
    wrong = InputError("last is damaged, or does not lead to these scores and this carry; it can be left out")
    sides, side = (rules.sides,), rules.sides - 1
    # For each group, how many numbers it may have, and how high they may be.
    shapes = [(sides, s.GOAL - 1), (sides, 2**31), ((0, 1), side), ((1,), side), ((0, 1), side), ((1,), 2**31)]
    shapes += [((0, 1, 2), side), (sides, 8), (sides, 36), (sides, rules.hand_size)]
    if len(groups) not in (len(shapes), len(shapes) - len(TALLIES)) or not all(
        len(group) in sizes and all(type(number) is int and 0 <= number <= high for number in group)
        for group, (sizes, high) in zip(groups, shapes, strict=False)
    ):
        raise wrong
    before, points, trumps, (last_trick,), cards, (carry,), porvoo, *tallies = groups
    totals = [0 if each in porvoo else before[each] + points[each] for each in range(rules.sides)]
    scores = [score_after(total) for total in totals]
    if scores != row[s.SCORES : s.SCORES + rules.sides].tolist() or row[s.CARRY] != (0 if cards else carry + 1):
        raise wrong
    row[s.LAST_SCORES : s.LAST_SCORES + rules.sides], row[s.LAST_POINTS : s.LAST_POINTS + rules.sides] = before, points
    row[s.LAST_TRUMPS_SIDE], row[s.LAST_CARDS_SIDE] = (*trumps, s.NOBODY)[0], (*cards, s.NOBODY)[0]
    row[s.LAST_TRICK_SIDE], row[s.LAST_CARRY] = last_trick, carry
    row[s.LAST_PORVOO] = sum(1 << each for each in set(porvoo))
    for field, tally in zip(TALLIES, tallies, strict=False):
        row[field : field + rules.sides] = tally


def of_record(rules: Rules, deal: int, scores: object, dealer: int, **own: Any) -> s.Row:
    row, by_ace = set_up(rules, 0, scores, None, None, carry=own["carry"]), own["club_ace_rule"]
    may_be_by_ace = not deal and not row[s.SCORES : s.SCORES + rules.sides].any()
    if by_ace and not may_be_by_ace:
        raise InputError("club_ace_rule needs all scores to be 0, in a match's first deal (rule 2.2)")
    row[s.DEAL_NUMBER], row[s.DEALER], row[s.CLUB_ACE_RULE] = deal, dealer, may_be_by_ace if by_ace is None else by_ace
    return row


def in_record(position: Position) -> dict[str, object]:
    return {
        "scores": list(position.scores),
        "carry": position.carry,
        "dealer": position.dealer,
        "club_ace_rule": position.club_ace_rule,
    }


def in_position(position: Position) -> dict[str, object]:
    last, over, groups = position.last_deal, position.phase == "over", None
    if last and not over:
        groups = [last.scores_before, last.points, last.trumps, last.last_trick, last.cards, last.carry, last.porvoo]
        groups += [last.mattis, last.court_points, last.tricks] if last.tricks else []
    return {
        "last": groups,
        # A finished deal is told from its start, like any other.
        "scores": by_side(position, s.LAST_SCORES if over else s.SCORES),
        "carry": (last.carry if over and last else position.carry) or None,
        "forehand": position.forehand,
        "club_ace_rule": position.club_ace_rule or None,
        "dealer": position.dealer if position.club_ace_rule else None,
    }
