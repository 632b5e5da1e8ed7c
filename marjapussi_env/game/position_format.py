"""A position as one line of text, in both directions. docs/positions.md describes it."""

import re
import string
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from ..engine import state as s
from ..engine.sampling import workspace
from ..support.checks import InputError, shown, unknown, whole_number
from .notation import cards_text, members
from .position import Position
from .rules import GameRules, rule_names, rules_from
from .setup import checked_seat
from .spec import DEFAULT_GAME, all_specs
from .stories import open_story

POSITION_VERSION = 1
MAX_POSITION_LENGTH = 2000
MAX_DEAL = 1_000_000_001
_COMMON_FIELDS = ("deal", "last", "scores", "forehand", "dealer", "seat", "hand", "hands", "widow", "moves", "forfeit")
_FLAGS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_NOBODY = "-"
_AROUND_A_POSITION = string.whitespace + "\ufeff\xa0\"'`“”‘’„«»()"  # what comes along when one is pasted

Fields = dict[str, list[str]]


def _words(value: object) -> str:
    """A field's value as text. Slashes part a list, and spaces a tuple."""
    if isinstance(value, list):
        return "/".join(map(_words, value))
    if isinstance(value, tuple):
        return " ".join(map(str, value)) or _NOBODY
    if isinstance(value, bool):
        return "yes" if value else "no"
    return _NOBODY if value is None else str(value)


def _dealt(position: Position, seat: int) -> str:
    return cards_text(members(position.spec.kernels.dealt_hand(position.row, seat)))


def position_fields(position: Position, seat: int | None) -> dict[str, object]:
    """A position's fields, with one seat's hand or, for None, with all. A field that is None is not written."""
    rules, spec = position.rules, position.spec
    usual = asdict(spec.rules()) | {"players": None}
    forfeited = position.phase == "over" and position.row[s.LAST_TRICK_SIDE] == s.NOBODY
    return {
        "game": None if spec.name == DEFAULT_GAME else spec.name,
        **{name: value for name, value in asdict(rules).items() if value != usual[name]},
        "deal": position.deal_number + 1 if position.deal_number else None,
        **spec.opening.in_position(position),
        "seat": seat,
        "hand": None if seat is None else _dealt(position, seat),
        "hands": " / ".join(_dealt(position, each) for each in range(rules.players)) if seat is None else None,
        "widow": None if seat is None else cards_text(position.widow) or None,
        "forfeit": bool(forfeited) or None,
        "moves": spec.notation.joined(action for _, action in position.moves) or None,
    }


def position_line(fields: dict[str, object]) -> str:
    written = (f"{name} {_words(value)}" for name, value in fields.items() if value is not None)
    return "; ".join([f"v{POSITION_VERSION}", *written])


def check_length(name: str, text: object) -> None:
    if isinstance(text, str) and len(text) > MAX_POSITION_LENGTH:
        raise InputError(f"{name} may have at most {MAX_POSITION_LENGTH:,} characters, not {len(text):,}")


def _fields(text: object) -> Fields:
    """The words that follow each field's name."""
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
    known = (*rule_names(), *_COMMON_FIELDS, *(key for spec in all_specs() for key in spec.opening.STORY_KEYS))
    for part in text.split(";"):
        values = None
        for word in re.findall(r"/|[^\s,:=/]+", part):
            if (name := word.lower().replace("-", "_")) in known:
                if name in fields:
                    raise InputError(f"the position gives {name} twice")
                values = fields[name] = []
            elif values is None:
                raise unknown("field of a position", word, known)
            else:
                values.append(word)
    if ("hand" in fields) == ("hands" in fields):
        raise InputError("a position has either one hand or all hands, as in: seat 0; hand AC 10C ...; moves AC ...")
    return fields


def _value(word: str) -> Any:
    """A word as a number or a flag. Anything else stays text, for the field's own check to refuse."""
    return int(word) if re.fullmatch("-?[0-9]{1,30}", word) else _FLAGS.get(word.lower(), word.lower())


def typed_scores(text: str) -> list[Any]:
    """Scores as people write them: `8 10`, `8, 10`, `8-10` or `8 – 10`. In `8 -10` the dash is a minus sign.

    Any other dash is kept for the caller's check to refuse, since `- 60 240` may or may not mean a debt.
    """
    parted = re.sub(r"(?<=\d)(-|\s+-(?!\d))|[,:/]", " ", re.sub("[–—−]", "-", text))
    return [_value(word) for word in parted.split()]


def _single(fields: Fields, name: str, default: Any = None) -> Any:
    if name in fields and len(fields[name]) != 1:
        raise InputError(f"{name} takes one value, not {shown(' '.join(fields[name]))}")
    return _value(fields[name][0]) if name in fields else default


def _groups(words: list[str]) -> list[str]:
    return " ".join(words).split("/")


class Reading(NamedTuple):
    """A position that has been read. A finished deal is scored, and still on the table."""

    rules: GameRules
    row: s.Row
    seat: int | None  # as the text names it
    all_hands: bool

    def game_row(self, key: int) -> s.Row:
        """The row of a whole game. `key` gives the later deals, and the hands that the position does not have."""
        row, kernels = self.row.copy(), self.rules.spec.kernels
        if not self.all_hands:
            kernels.sample_worlds(self.row[None], np.array([self.seat]), key, workspace(), row[None, None])
        row[s.SEED] = key
        if Position(self.rules, row).phase == "over" and not row[s.WINNERS]:
            kernels.next_deal(row)
        return row

    def view_row(self) -> tuple[s.Row, int]:
        """The row of a view, and its seat."""
        row, seat = self.row.copy(), self.row.item(s.TURN) if self.seat is None else self.seat
        self.rules.spec.kernels.blank(row, seat, row)
        return row, seat


def _opening(rules: GameRules, fields: Fields) -> s.Row:
    """The row of the match as the position's deal began, without its hands."""
    opening = rules.spec.opening
    for name in fields:
        if name not in (*rule_names(), *_COMMON_FIELDS, *opening.STORY_KEYS):
            raise InputError(f"a position of {rules.spec.title} has no field {name}")
    own = {name: _single(fields, name) for name in opening.STORY_KEYS if name in fields}
    if "last" in fields:
        own["last"] = [[_value(word) for word in group.split() if word != _NOBODY] for group in _groups(fields["last"])]
    deal = whole_number("deal", _single(fields, "deal", 1), 1, MAX_DEAL) - 1
    scores = typed_scores(" ".join(fields["scores"])) if "scores" in fields else None
    return opening.of_story(rules, deal, scores, _single(fields, "forehand"), _single(fields, "dealer"), **own)


def _viewer(fields: Fields) -> tuple[GameRules, int | None]:
    rules = rules_from({name: _single(fields, name) for name in rule_names() if name in fields})
    named = "seat" in fields or "hand" in fields
    return rules, checked_seat(rules, "seat", _single(fields, "seat", 0)) if named else None


def viewer_of(text: object) -> tuple[GameRules, int | None]:
    """A position's rules and its seat, even if its moves are wrong. One with all hands need not name a seat."""
    return _viewer(_fields(text))


def read_position(text: object) -> Reading:
    """Parse a position, and replay its moves to check them against the rules."""
    fields = _fields(text)
    rules, seat = _viewer(fields)
    spec, opening = rules.spec, _opening(rules, fields)
    moves, all_hands = spec.notation.move_ids(" ".join(fields.get("moves", [])), spec.max_moves), "hands" in fields
    if not all_hands:
        hand, widow = " ".join(fields["hand"]), " ".join(fields.get("widow", []))
        row = spec.seat_story(rules, opening, seat or 0, hand, widow, moves)
    elif "widow" in fields:
        raise InputError("with all hands given, the widow is the cards left over; leave it out")
    else:
        row = open_story(rules, opening, _groups(fields["hands"]), moves)
    if _single(fields, "forfeit", False) is not False:
        if _single(fields, "forfeit") is not True or Position(rules, row).phase == "over":
            raise InputError("forfeit takes yes or no, and needs a deal that is still in play")
        spec.kernels.forfeit(row)
    return Reading(rules, row, seat, all_hands)
