"""What everyone at the table knows, as readable fields. `Game` and `View` both have them."""

from typing import NamedTuple

from ..engine import state as s
from ..engine.cards import ASK_HALF, ASK_WHOLE, CARDS, MARRY, RANKS, YES
from ..engine.views import FIRST_DISCARD
from ..support.checks import whole_number
from .notation import members
from .rules import Rules

PHASES = ("lead", "follow", "discard", "declare", "answer whole", "after no", "answer half", "over")


class Move(NamedTuple):
    seat: int
    action: int


class Marriage(NamedTuple):
    suit: int
    side: int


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

    It unpacks and compares as a tuple without the three tallies. They are None for a deal that release 1 scored.
    """

    mattis: tuple[int, ...] | None = None  # aces and tens in tricks and discards
    court_points: tuple[int, ...] | None = None  # K 4, Q 3 and J 2 in tricks and discards
    tricks: tuple[int, ...] | None = None


def _somebody(value: int) -> int | None:
    return None if value == s.NOBODY else int(value)


def moves_in(row: s.Row) -> list[Move]:
    packed = row[s.MOVES : s.ROW_SIZE].astype("<i8").tobytes()[: row[s.MOVE_COUNT]]
    return [Move(byte >> 6, byte & 63) for byte in packed]


class Position:
    def __init__(self, rules: Rules, row: s.Row) -> None:
        self._rules, self._row = rules, row

    def _seat(self, seat: object) -> int:
        return whole_number("seat", seat, 0, self._rules.players - 1)

    def _by_side(self, field: int) -> tuple[int, ...]:
        return tuple(self._row[field : field + self._rules.sides].tolist())

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def turn(self) -> int:
        """The seat to act. Once the match is over, the winner of its last trick."""
        return self._row.item(s.TURN)

    @property
    def phase(self) -> str:
        """What the seat to act is asked for: lead, follow, discard, declare, answer whole, after no, answer half.

        Once the match is won, it is `over`.
        """
        return PHASES[self._row[s.PHASE]]

    def legal_actions(self) -> list[int]:
        """Sorted ids. Empty once the match is over, and in a view that is off turn."""
        return members(self._row[s.LEGAL])

    @property
    def scores(self) -> tuple[int, ...]:
        """By side."""
        return self._by_side(s.SCORES)

    @property
    def carry(self) -> int:
        """Points for *cards* that nobody has won yet."""
        return self._row.item(s.CARRY)

    @property
    def winners(self) -> tuple[int, ...]:
        """The sides that reached 12; empty until then."""
        return tuple(members(self._row[s.WINNERS]))

    @property
    def deal_number(self) -> int:
        """Deals count from 0."""
        return self._row.item(s.DEAL_NUMBER)

    @property
    def dealer(self) -> int:
        return self._row.item(s.DEALER)

    @property
    def forehand(self) -> int:
        """The seat that leads to this deal's first trick."""
        return self._row.item(s.FOREHAND)

    @property
    def club_ace_rule(self) -> bool:
        """Whether the ace of clubs picked the forehand: its holder, or the dealer's left if it lay in the widow."""
        return bool(self._row[s.CLUB_ACE_RULE])

    @property
    def trumps(self) -> int | None:
        """The trump suit, or None before the deal's first marriage."""
        return members(self._row[s.TRUMPS])[0] // RANKS if self._row[s.TRUMPS] else None

    @property
    def taker(self) -> int | None:
        """The seat that took the widow."""
        return _somebody(self._row[s.TAKER])

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """By seat."""
        return tuple(s.cards_held(self._row, seat) for seat in range(self._rules.players))

    @property
    def moves(self) -> list[Move]:
        """This deal's moves in order. In a view, another seat's discard is action 47."""
        return moves_in(self._row)

    def _plays(self) -> list[Move]:
        moves = self.moves
        del moves[FIRST_DISCARD : FIRST_DISCARD + self._rules.widow_size]
        return [move for move in moves if move.action < CARDS]

    @property
    def trick(self) -> list[Move]:
        """The trick in play as (seat, card), from the lead on."""
        return self._plays()[self._row[s.TRICKS_DONE] * self._rules.players :]

    @property
    def winning(self) -> int | None:
        """The seat that is taking the trick so far, or None before the lead."""
        return self._row.item(s.WINNING) if self._row[s.TRICK] else None

    @property
    def heading(self) -> list[int]:
        """The unplayed cards that would take the trick so far. Empty before the lead."""
        return self._unplayed(s.HEADING)

    def _unplayed(self, field: int) -> list[int]:
        return members(self._row[field] & self._row[s.DECK] & ~s.cards_played(self._row))

    @property
    def tricks(self) -> list[list[Move]]:
        """This deal's finished tricks."""
        plays, size = self._plays(), self._rules.players
        return [plays[size * n : size * (n + 1)] for n in range(self._row[s.TRICKS_DONE])]

    @property
    def trick_winners(self) -> list[int]:
        """The seat that took each of `tricks`."""
        leaders = [trick[0].seat for trick in self.tricks]
        return [*leaders[1:], self._row.item(s.LEADER)] if leaders else []

    @property
    def marriages(self) -> list[Marriage]:
        """This deal's marriages in order: the first made trumps, and the others are small."""
        moves, found = self.moves, []
        for index, (seat, action) in enumerate(moves):
            if MARRY <= action < ASK_WHOLE:
                found.append(Marriage(action - MARRY, seat % self._rules.sides))
            elif action == YES:
                found.append(Marriage(moves[index - 1].action - ASK_HALF, seat % self._rules.sides))
        return found

    def won(self, side: int) -> list[int]:
        """The cards that a side has won in this deal's tricks, without the discards."""
        return members(self._row[s.WON + whole_number("side", side, 0, self._rules.sides - 1)])

    def lacks(self, seat: int) -> list[int]:
        """The unplayed cards that the moves have shown a seat not to hold."""
        return self._unplayed(s.LACKS + self._seat(seat))

    @property
    def widow(self) -> list[int]:
        """The widow as dealt. In a view, empty unless the seat has taken it."""
        return members(self._row[s.WIDOW])

    @property
    def discards(self) -> list[int]:
        """In a view, empty unless they are the seat's own."""
        return members(self._row[s.DISCARDS])

    @property
    def last_deal(self) -> DealResult | None:
        """How the latest finished deal was scored, or None before the first and after a forfeit."""
        row = self._row
        if row[s.LAST_TRICK_SIDE] == s.NOBODY:
            return None
        sides = range(self._rules.sides)
        result = DealResult(
            scores_before=self._by_side(s.LAST_SCORES),
            points=self._by_side(s.LAST_POINTS),
            scores=self.scores,
            trumps=_somebody(row[s.LAST_TRUMPS_SIDE]),
            last_trick=row.item(s.LAST_TRICK_SIDE),
            cards=_somebody(row[s.LAST_CARDS_SIDE]),
            carry=row.item(s.LAST_CARRY),
            porvoo=tuple(side for side in sides if row[s.LAST_PORVOO] >> side & 1),
        )
        tallies = [
            tuple(s.tally_in(row.item(s.LAST_TALLIES), tally, side) for side in sides)
            for tally in (s.MATTIS_TALLY, s.COURTS_TALLY, s.TRICKS_TALLY)
        ]
        if any(map(any, tallies)):
            result.mattis, result.court_points, result.tricks = tallies
        return result
