"""The fields that a `Game` and a `View` of Huutopussi have beyond those of every game."""

from itertools import pairwise
from typing import NamedTuple

from marjapussi_env.engine.cards import ASK_HALF, ASK_WHOLE, MARRY, YES
from marjapussi_env.game.notation import members
from marjapussi_env.game.position import Marriage, Move, Position, by_side, somebody

from .kernels import state as s


class DealResult(NamedTuple):
    """How a deal was scored. The tuples have an entry per side, except `porvoo`, which lists sides."""

    scores_before: tuple[int, ...]
    points: tuple[int, ...]  # for cards, the last trick and marriages, before the contract or rounding
    scores: tuple[int, ...]
    declarer: int | None  # a seat; this and the next three are None if everyone passed
    bid: int | None
    contract: int | None
    made: bool | None
    last_trick: int  # the side that took it
    porvoo: tuple[int, ...]
    marriage_points: tuple[int, ...]
    tricks: tuple[int, ...]


def declarer(position: Position) -> int | None:
    """The seat that won the auction. None during it, and if everyone passed."""
    return somebody(position.row[s.DECLARER])


def bid(position: Position) -> int | None:
    """The highest bid of the auction so far, or None before the first."""
    return position.row.item(s.BID) or None


def contract(position: Position) -> int | None:
    """The points that the declarer's side must reach. None until he has raised or passed."""
    return position.row.item(s.CONTRACT) or None


def auction(position: Position) -> list[Move]:
    """The auction's bids and passes so far."""
    return position.moves[: position.row[s.AUCTION_MOVES]]


def barred(position: Position) -> tuple[int, ...]:
    """The seats that may speak in this deal's auction only if all the others pass."""
    return tuple(members(position.row[s.BARRED]))


def given(position: Position) -> list[int]:
    """The cards that the declarer's partner has given him. In a defender's view, empty."""
    return members(position.row[s.GIVEN])


def returned(position: Position) -> list[int]:
    """The cards that the declarer has returned to his partner. In a defender's view, empty."""
    return members(position.row[s.LAID]) if position.rules.players == 4 else []


def discards(position: Position) -> list[int]:
    """With three players, the declarer's discards. In a defender's view, empty."""
    return members(position.row[s.LAID]) if position.rules.players == 3 else []


def marriages(position: Position) -> list[Marriage]:
    """This deal's marriages in order. The latest is trumps."""
    moves, sides, found = position.moves, position.rules.sides, []
    for (_, before), (seat, action) in pairwise(moves):
        if MARRY <= action < ASK_WHOLE:
            found.append(Marriage(action - MARRY, seat % sides))
        elif action == YES and not position.row[s.GERMAN]:
            found.append(Marriage(before - ASK_HALF, seat % sides))
    return found


def last_deal(position: Position) -> DealResult | None:
    """How the latest finished deal was scored, or None before the first and after a forfeit."""
    row = position.row
    if row[s.LAST_TRICK_SIDE] == s.NOBODY:
        return None
    points, seat = by_side(position, s.LAST_POINTS), somebody(row[s.LAST_DECLARER])
    return DealResult(
        scores_before=by_side(position, s.LAST_SCORES),
        points=points,
        scores=position.scores,
        declarer=seat,
        bid=row.item(s.LAST_BID) or None,
        contract=row.item(s.LAST_CONTRACT) or None,
        made=None if seat is None else points[seat % position.rules.sides] >= row.item(s.LAST_CONTRACT),
        last_trick=row.item(s.LAST_TRICK_SIDE),
        porvoo=tuple(members(row[s.LAST_PORVOO])),
        marriage_points=by_side(position, s.LAST_MARRIAGE_POINTS),
        tricks=by_side(position, s.LAST_TRICKS),
    )


_ALL = (declarer, bid, contract, auction, barred, given, returned, discards, marriages, last_deal)
FIELDS = {each.__name__: each for each in _ALL}
