"""The fields that a `Game` and a `View` of Marjapussi have beyond those of every game."""

from typing import NamedTuple

from marjapussi_env.engine.cards import ASK_HALF, ASK_WHOLE, MARRY, YES
from marjapussi_env.game.notation import members
from marjapussi_env.game.position import Marriage, Position, by_side, somebody

from .kernels import state as s

TALLIES = (s.LAST_MATTIS, s.LAST_COURT_POINTS, s.LAST_TRICKS)


class _Scoring(NamedTuple):
    scores_before: tuple[int, ...]
    points: tuple[int, ...]
    scores: tuple[int, ...]
    trumps: int | None  # the side that made them
    last_trick: int
    cards: int | None  # None if the point was carried
    carry: int  # the carried points that were at stake
    porvoo: tuple[int, ...]


class DealResult(_Scoring):
    """How a deal was scored. The tuples have an entry per side, except `porvoo`, which lists sides.

    It unpacks and compares as a tuple without the three tallies, which are None if a position or pickle lacks them.
    """

    mattis: tuple[int, ...] | None = None  # aces and tens in tricks and discards
    court_points: tuple[int, ...] | None = None  # K 4, Q 3 and J 2 in tricks and discards
    tricks: tuple[int, ...] | None = None


def carry(position: Position) -> int:
    """The points for *cards* that tied deals have carried over, and that nobody has won yet."""
    return position.row.item(s.CARRY)


def club_ace_rule(position: Position) -> bool:
    """Whether the ace of clubs picked the forehand: its holder, or the dealer's left if it lay in the widow."""
    return bool(position.row[s.CLUB_ACE_RULE])


def taker(position: Position) -> int | None:
    """The seat that took the widow."""
    return somebody(position.row[s.TAKER])


def discards(position: Position) -> list[int]:
    """The taker's discards. In a view, empty unless they are the seat's own."""
    return members(position.row[s.DISCARDS])


def marriages(position: Position) -> list[Marriage]:
    """This deal's marriages in order: the first made trumps, and the others are small."""
    moves, sides, found = position.moves, position.rules.sides, []
    for index, (seat, action) in enumerate(moves):
        if MARRY <= action < ASK_WHOLE:
            found.append(Marriage(action - MARRY, seat % sides))
        elif action == YES:
            found.append(Marriage(moves[index - 1].action - ASK_HALF, seat % sides))
    return found


def last_deal(position: Position) -> DealResult | None:
    """How the latest finished deal was scored, or None before the first and after a forfeit."""
    row = position.row
    if row[s.LAST_TRICK_SIDE] == s.NOBODY:
        return None
    result = DealResult(
        scores_before=by_side(position, s.LAST_SCORES),
        points=by_side(position, s.LAST_POINTS),
        scores=position.scores,
        trumps=somebody(row[s.LAST_TRUMPS_SIDE]),
        last_trick=row.item(s.LAST_TRICK_SIDE),
        cards=somebody(row[s.LAST_CARDS_SIDE]),
        carry=row.item(s.LAST_CARRY),
        porvoo=tuple(members(row[s.LAST_PORVOO])),
    )
    tallies = [by_side(position, field) for field in TALLIES]
    if any(map(any, tallies)):
        result.mattis, result.court_points, result.tricks = tallies
    return result


FIELDS = {each.__name__: each for each in (carry, club_ace_rule, taker, discards, marriages, last_deal)}
