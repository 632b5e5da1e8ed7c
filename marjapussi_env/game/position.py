"""What everyone at the table knows, as readable fields. `Game` and `View` both have them."""

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..engine import state as s
from ..engine.cards import CARDS, RANKS
from ..support.checks import whole_number
from .notation import IllegalActionError, members
from .pickles import layout_of, loaded_rows
from .rules import GameRules
from .spec import GameSpec


class Move(NamedTuple):
    seat: int
    action: int


class Marriage(NamedTuple):
    suit: int
    side: int


def somebody(value: int) -> int | None:
    """A seat or a side from a row, or None for nobody."""
    return None if value == s.NOBODY else int(value)


class Position:
    """A moment of a match. The fields of its game alone, such as `carry` or `declarer`, are attributes too.

    `row` and `spec` are for this package, and are no part of the public interface.
    """

    def __init__(self, rules: GameRules, row: s.Row) -> None:
        self._rules, self.spec, self.row = rules, rules.spec, row

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...  # stands for the properties of `add_fields`

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name not in ("spec", "row")}
        return {**state, "_row": self.row, "layout": layout_of(self.spec)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: value for name, value in state.items() if name not in ("_row", "layout")})
        Position.__init__(self, self._rules, loaded_rows(self._rules.spec, state["_row"], state))

    def _seat(self, seat: object) -> int:
        return whole_number("seat", seat, 0, self._rules.players - 1)

    @property
    def rules(self) -> GameRules:
        return self._rules

    @property
    def turn(self) -> int:
        """The seat to act. Once the match is over, the winner of its last trick."""
        return self.row.item(s.TURN)

    @property
    def phase(self) -> str:
        """What the seat to act is asked for, such as `lead` or `follow`. Once the match is won, it is `over`."""
        return self.spec.phases[self.row[s.PHASE]]

    def legal_actions(self) -> list[int]:
        """The sorted ids of the legal actions. Empty once the match is over, and in a view that is off turn."""
        mask = np.empty(self.spec.actions, np.int8)
        self.spec.kernels.write_mask(self.row.item(s.LEGAL), mask)
        return mask.nonzero()[0].tolist()

    @property
    def scores(self) -> tuple[int, ...]:
        """Each side's score."""
        return by_side(self, s.SCORES)

    @property
    def winners(self) -> tuple[int, ...]:
        """The sides that have won the match; empty until then."""
        return tuple(members(self.row[s.WINNERS]))

    @property
    def deal_number(self) -> int:
        """The number of the deal in play, from 0."""
        return self.row.item(s.DEAL_NUMBER)

    @property
    def dealer(self) -> int:
        return self.row.item(s.DEALER)

    @property
    def forehand(self) -> int:
        """The seat that acts first in this deal."""
        return self.row.item(s.FOREHAND)

    @property
    def trumps(self) -> int | None:
        """The trump suit, or None before the deal's first marriage."""
        return members(self.row[s.TRUMPS])[0] // RANKS if self.row[s.TRUMPS] else None

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """The number of cards that each seat holds."""
        return tuple(self.spec.kernels.cards_held(self.row, seat) for seat in range(self._rules.players))

    @property
    def moves(self) -> list[Move]:
        """This deal's moves in order. In a view, a card that the seat did not see is the id after the last action."""
        first, bits = self.spec.kernels.MOVES, self.spec.kernels.MOVE_BITS
        packed = self.row[first:].astype("<i8").view(f"<u{bits // 8}")[: self.row[s.MOVE_COUNT]]
        return [Move(*divmod(move, 1 << bits - 2)) for move in packed.tolist()]

    def _plays(self) -> list[Move]:
        """The cards played to tricks, in order. A card may be exchanged first, so its play is its last move."""
        played = s.cards_played(self.row)
        last_moves: dict[int, Move] = {}
        for move in self.moves:
            if move.action < CARDS and played >> move.action & 1:
                last_moves.pop(move.action, None)
                last_moves[move.action] = move
        return list(last_moves.values())

    @property
    def trick(self) -> list[Move]:
        """The trick in play as (seat, card), from the lead on."""
        return self._plays()[self.row[s.TRICKS_DONE] * self._rules.players :]

    @property
    def winning(self) -> int | None:
        """The seat that is taking the trick so far, or None before the lead."""
        return self.row.item(s.WINNING) if self.row[s.TRICK] else None

    @property
    def heading(self) -> list[int]:
        """The unplayed cards that would take the trick so far. Empty before the lead."""
        return self._unplayed(s.HEADING)

    def _unplayed(self, field: int) -> list[int]:
        return members(self.row[field] & self.row[s.DECK] & ~s.cards_played(self.row))

    @property
    def tricks(self) -> list[list[Move]]:
        """This deal's finished tricks."""
        plays, size = self._plays(), self._rules.players
        return [plays[size * n : size * (n + 1)] for n in range(self.row[s.TRICKS_DONE])]

    @property
    def trick_winners(self) -> list[int]:
        """The seat that took each of `tricks`."""
        leaders = [trick[0].seat for trick in self.tricks]
        return [*leaders[1:], self.row.item(s.LEADER)] if leaders else []

    def won(self, side: int) -> list[int]:
        """The cards that a side has won in this deal's tricks, without the discards."""
        return members(self.row[s.WON + whole_number("side", side, 0, self._rules.sides - 1)])

    def lacks(self, seat: int) -> list[int]:
        """The unplayed cards that the moves have shown a seat not to hold."""
        return self._unplayed(s.LACKS + self._seat(seat))

    @property
    def widow(self) -> list[int]:
        """The widow as dealt. In a view, empty until the seat has seen it."""
        return members(self.row[s.WIDOW])


def add_fields(spec: GameSpec) -> None:
    """Give positions a read-only property for each of a game's own fields. `__getattr__` would slow every attribute."""
    for name in spec.fields:
        setattr(Position, name, property(partial(_own_field, name), doc="A field of one game's own."))


def _own_field(name: str, position: Position) -> object:
    if name not in position.spec.fields:
        raise AttributeError(f"a {type(position).__name__} of {position.spec.title} has no attribute {name!r}")
    return position.spec.fields[name](position)


def by_side(position: Position, field: int) -> tuple[int, ...]:
    """A field of the row that has a word for each side."""
    return tuple(position.row[field : field + position.rules.sides].tolist())


def refusal(position: Position, action: int) -> IllegalActionError:
    """The error for an illegal action, which names the rule that it breaks."""
    notation, why = position.spec.notation, position.spec.why_illegal(position, action)
    if position.winners:
        return IllegalActionError(f"{notation.text(action)} is illegal: {why}")
    legal = notation.listed(position.legal_actions())
    return IllegalActionError(f"{notation.text(action)} is illegal for seat {position.turn}: {why}. Legal: {legal}")
