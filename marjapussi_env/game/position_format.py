"""A position as one line of text, in both directions. docs/positions.md describes it."""

import re
import string
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from ..engine import state as s
from ..engine.dealing import next_deal
from ..engine.sampling import sample_worlds, workspace
from ..engine.scoring import forfeit
from ..engine.views import blank
from ..support.checks import InputError, shown, unknown, whole_number
from .notation import action_text, actions_text, members, move_ids
from .position import Position
from .rules import RULE_NAMES, Rules
from .setup import story_opening
from .stories import open_story, seat_story

POSITION_VERSION = 1
MAX_POSITION_LENGTH = 2000
_MAX_DEAL = 1_000_000_001
_OPENING = ("carry", "forehand", "dealer", "club_ace_rule")
_FIELDS = (*RULE_NAMES, "deal", "last", "scores", *_OPENING, "seat", "hand", "hands", "widow", "moves", "forfeit")
_FLAGS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_NOBODY = "-"
_AROUND_A_POSITION = string.whitespace + "\ufeff\xa0\"'`“”‘’„«»()"  # what comes along when one is pasted
_TALLIES = (s.MATTIS_TALLY, s.COURTS_TALLY, s.TRICKS_TALLY)

Fields = dict[str, list[str]]


def _words(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(str, value)) or _NOBODY
    return _NOBODY if value is None else ("no", "yes")[value] if isinstance(value, bool) else str(value)


def _dealt(position: Position, seat: int) -> str:
    return actions_text(members(s.dealt_hand(position._row, seat)))


def _last_text(position: Position) -> str | None:
    if (last := position.last_deal) is None or position.phase == "over":
        return None
    groups = (last.scores_before, last.points, last.trumps, last.last_trick, last.cards, last.carry, last.porvoo)
    tallies = (last.mattis, last.court_points, last.tricks) if last.tricks else ()
    return "/".join(map(_words, groups + tallies))


def position_fields(position: Position, seat: int | None) -> dict[str, object]:
    """With one seat's hand or, for None, with all. A field that is None is not written."""
    rules, last, over, usual = position.rules, position.last_deal, position.phase == "over", asdict(Rules())
    return {
        **{name: value for name, value in asdict(rules).items() if value != usual[name] or name == "players"},
        "deal": position.deal_number + 1 if position.deal_number else None,
        "last": _last_text(position),
        # A finished deal is told from its start, like any other.
        "scores": position._by_side(s.LAST_SCORES if over else s.SCORES),
        "carry": (last.carry if over and last else position.carry) or None,
        "forehand": position.forehand,
        "club_ace_rule": position.club_ace_rule or None,
        "dealer": position.dealer if position.club_ace_rule else None,
        "seat": seat,
        "hand": None if seat is None else _dealt(position, seat),
        "hands": " / ".join(_dealt(position, each) for each in range(rules.players)) if seat is None else None,
        "widow": None if seat is None else actions_text(position.widow) or None,
        "forfeit": (over and last is None) or None,
        "moves": " ".join(action_text(action) for _, action in position.moves) or None,
    }


def position_line(fields: dict[str, object]) -> str:
    written = (f"{name} {_words(value)}" for name, value in fields.items() if value is not None)
    return "; ".join([f"v{POSITION_VERSION}", *written])


def check_length(name: str, text: object) -> None:
    if isinstance(text, str) and len(text) > MAX_POSITION_LENGTH:
        raise InputError(f"{name} may have at most {MAX_POSITION_LENGTH:,} characters, not {len(text):,}")


def _fields(text: object) -> Fields:
    if not isinstance(text, str):
        raise InputError(f"a position is a line of text, such as game.position() gives, not {shown(text)}")
    check_length("a position", text)
    text = text.strip(_AROUND_A_POSITION)
    if version := re.match(r"[vV]([0-9]+)\b", text):
        if int(version[1]) > POSITION_VERSION:
            raise InputError(f"position version {version[1]} is newer than this package reads; upgrade marjapussi-env")
        if int(version[1]) < 1:
            raise InputError(f"there is no position version {version[1]}; write v{POSITION_VERSION}")
        text = text[version.end() :]
    fields: Fields = {}
    for part in text.split(";"):
        values = None
        for word in re.findall(r"/|[^\s,:=/]+", part):
            if (name := word.lower().replace("-", "_")) in _FIELDS:
                if name in fields:
                    raise InputError(f"the position gives {name} twice")
                values = fields[name] = []
            elif values is None:
                raise unknown("field of a position", word, _FIELDS)
            else:
                values.append(word)
    if ("hand" in fields) == ("hands" in fields):
        raise InputError("a position has either one hand or all hands, as in: seat 0; hand AC 10C ...; moves AC ...")
    return fields


def _value(word: str) -> Any:
    """What is neither a number nor a flag stays text, for the field's own check to refuse."""
    return int(word) if re.fullmatch("-?[0-9]{1,30}", word) else _FLAGS.get(word.lower(), word.lower())


def typed_scores(text: str) -> list[Any]:
    """Scores as people write them: `8 10`, `8, 10`, `8-10` or `8 – 10`. In `8 -10` the dash is a minus sign."""
    parted = re.sub(r"(?<=\d)[-–—]|[-–—](?!\d)|[,:/]", " ", text)
    return [_value(word) for word in parted.split()]


def _single(fields: Fields, name: str, default: Any = None) -> Any:
    if name in fields and len(fields[name]) != 1:
        raise InputError(f"{name} takes one value, not {shown(' '.join(fields[name]))}")
    return _value(fields[name][0]) if name in fields else default


def _groups(words: list[str]) -> list[str]:
    return " ".join(words).split("/")


def _set_last_deal(rules: Rules, row: s.Row, words: list[str]) -> None:
    groups = [[_value(word) for word in group.split() if word != _NOBODY] for group in _groups(words)]
    wrong = InputError("last is damaged, or does not lead to these scores and this carry; it can be left out")
    sides, side = (rules.sides,), rules.sides - 1
    # For each group, how many numbers it may have, and how high they may be.
    shapes = [(sides, s.GOAL - 1), (sides, 2**31), ((0, 1), side), ((1,), side), ((0, 1), side), ((1,), 2**31)]
    shapes += [((0, 1, 2), side), (sides, 8), (sides, 36), (sides, rules.hand_size)]
    if len(groups) not in (len(shapes), len(shapes) - len(_TALLIES)) or not all(
        len(group) in sizes and all(type(number) is int and 0 <= number <= high for number in group)
        for group, (sizes, high) in zip(groups, shapes, strict=False)
    ):
        raise wrong
    before, points, trumps, (last_trick,), cards, (carry,), porvoo, *tallies = groups
    totals = [0 if each in porvoo else before[each] + points[each] for each in range(rules.sides)]
    scores = [s.FALLBACK if total > s.GOAL else total for total in totals]
    if scores != row[s.SCORES : s.SCORES + rules.sides].tolist() or row[s.CARRY] != (0 if cards else carry + 1):
        raise wrong
    row[s.LAST_SCORES : s.LAST_SCORES + rules.sides], row[s.LAST_POINTS : s.LAST_POINTS + rules.sides] = before, points
    row[s.LAST_TRUMPS_SIDE], row[s.LAST_CARDS_SIDE] = (*trumps, s.NOBODY)[0], (*cards, s.NOBODY)[0]
    row[s.LAST_TRICK_SIDE], row[s.LAST_CARRY] = last_trick, carry
    row[s.LAST_PORVOO] = sum(1 << each for each in set(porvoo))
    for (first, _), tally in zip(_TALLIES, tallies, strict=False):
        row[s.LAST_TALLIES] |= sum(number << (first + s.TALLY_BITS * each) for each, number in enumerate(tally))


class Reading(NamedTuple):
    """A position that has been read. A finished deal is scored, and still on the table."""

    rules: Rules
    row: s.Row
    seat: int | None  # as the text names it
    all_hands: bool

    def game_row(self, key: int) -> s.Row:
        """`key` gives the later deals, and the hands that the position does not have."""
        row = self.row.copy()
        if not self.all_hands:
            sample_worlds(self.row[None], np.array([self.seat]), key, workspace(), row[None, None])
        row[s.SEED] = key
        if row[s.PHASE] == s.OVER and not row[s.WINNERS]:
            next_deal(row)
        return row

    def view_row(self) -> tuple[s.Row, int]:
        row, seat = self.row.copy(), self.row.item(s.TURN) if self.seat is None else self.seat
        blank(row, seat, row)
        return row, seat


def read_position(text: object) -> Reading:
    fields = _fields(text)
    rules = Rules(**{name: _single(fields, name) for name in RULE_NAMES if name in fields})
    opening = story_opening(
        rules,
        deal_number=whole_number("deal", _single(fields, "deal", 1), 1, _MAX_DEAL) - 1,
        scores=typed_scores(" ".join(fields["scores"])) if "scores" in fields else None,
        **{name: _single(fields, name) for name in _OPENING if name in fields},
    )
    if "last" in fields:
        _set_last_deal(rules, opening, fields["last"])
    seat = whole_number("seat", _single(fields, "seat", 0), 0, rules.players - 1)
    moves, all_hands = move_ids(" ".join(fields.get("moves", []))), "hands" in fields
    if not all_hands:
        row = seat_story(rules, opening, seat, " ".join(fields["hand"]), " ".join(fields.get("widow", [])), moves)
    elif "widow" in fields:
        raise InputError("with all hands given, the widow is the cards left over; leave it out")
    else:
        row = open_story(rules, opening, _groups(fields["hands"]), moves)
    if _single(fields, "forfeit", False) is not False:
        if _single(fields, "forfeit") is not True or row[s.PHASE] == s.OVER:
            raise InputError("forfeit takes yes or no, and needs a deal that is still in play")
        forfeit(row)
    return Reading(rules, row, seat if "seat" in fields or not all_hands else None, all_hands)
