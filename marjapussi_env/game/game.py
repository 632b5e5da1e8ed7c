"""A match, and what seats see of it. They share a module because each leads to the other."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.cards import ACTIONS, SUITS
from ..engine.equity import Floats
from ..engine.insight import encode_insights
from ..engine.insight_layout import DEAL_SIZE, SUIT_SIZE
from ..engine.layout import OBSERVATION_SIZE
from ..engine.moves import ILLEGAL, apply
from ..engine.observation import observe_all
from ..engine.sampling import sample_worlds, workspace
from ..engine.views import blank, unseen_cards, write_histories
from ..support.checks import InputError, seed_key, shown, whole_number
from .equity import fixed_equity
from .notation import action_id, actions_text, members, move_ids
from .position import Position
from .position_format import check_length, position_fields, position_line, read_position
from .refusals import refusal
from .rules import Rules, checked_rules, rules_of
from .setup import opening_row, story_opening
from .stories import seat_story


class Game(Position):
    """A match, with every card known. Agents get a `View` instead.

    `scores`, `carry`, `hands` and `forehand` set up its opening deal. A `seed` of None draws a fresh one.
    """

    def __init__(
        self,
        rules: Rules | None = None,
        seed: int | None = 0,
        *,
        scores: Sequence[int] | None = None,
        carry: int | None = None,
        hands: Sequence[str | Sequence[int | str]] | None = None,
        forehand: int | None = None,
    ) -> None:
        rules = checked_rules(rules)
        super().__init__(rules, opening_row(rules, seed_key(seed), scores, carry, hands, forehand))

    @classmethod
    def _of(cls, rules: Rules, row: s.Row) -> Self:
        game = cls.__new__(cls)
        Position.__init__(game, rules, row)
        return game

    @classmethod
    def from_position(cls, text: str, seed: int | None = 0) -> Self:
        """The game that `position` wrote. The seed gives the later deals."""
        reading = read_position(text)
        if not reading.all_hands:
            raise InputError(
                f"this position has only seat {reading.seat}'s hand, and a game needs all; "
                "View.from_position(text).sample(seed) deals the others"
            )
        return cls._of(reading.rules, reading.game_row(seed_key(seed)))

    def position(self) -> str:
        """The game as one line of text, with every hand but without its seed."""
        return position_line(position_fields(self, None))

    def apply(self, action: int | str) -> None:
        """Make the move of the seat to act. A deal's last card scores it and, unless the match is over, deals again."""
        number = action if type(action) is int and 0 <= action < ACTIONS else action_id(action)
        if apply(self._row, number) == ILLEGAL:
            raise refusal(self, number)

    def hand(self, seat: int) -> list[int]:
        """Sorted card ids."""
        return members(self._row[s.HANDS + self._seat(seat)])

    def dealt(self, seat: int) -> list[int]:
        """The hand as it was dealt."""
        return members(s.dealt_hand(self._row, self._seat(seat)))

    def view(self, seat: int) -> "View":
        """A snapshot of all that the seat has seen in this deal, and nothing else."""
        seat, row = self._seat(seat), np.empty_like(self._row)
        blank(self._row, seat, row)
        return View(self._rules, row, seat)

    def clone(self) -> Self:
        """An independent copy, with the same future shuffles."""
        return self._of(self._rules, self._row.copy())

    __copy__ = clone

    def __repr__(self) -> str:
        return f"<Game: deal {self.deal_number}, scores {self.scores}, seat {self.turn} to act, phase {self.phase!r}>"


class View(Position):
    """What one seat knows. Get one from `Game.view` or `from_moves`. Its seats and sides are those of the table."""

    def __init__(self, rules: Rules, row: s.Row, seat: int) -> None:
        super().__init__(rules, row)
        self._viewer = seat

    @classmethod
    def from_moves(
        cls,
        rules: Rules | None,
        seat: int,
        hand: str | Sequence[int | str],
        moves: str | Sequence[int | str] = (),
        forehand: int | None = None,
        scores: Sequence[int] | None = None,
        *,
        carry: int = 0,
        club_ace_rule: bool = False,
        dealer: int | None = None,
        widow: str | Sequence[int | str] | None = None,
    ) -> Self:
        """The view of a seat that was dealt `hand` and saw `moves`. A story that no deal fits is refused.

        Another seat's discard is 47 or `??`, and only the widow's taker gives `widow`. The forehand is seat 0 by
        default, and the dealer sits to his right unless `club_ace_rule` picked him.
        """
        rules = checked_rules(rules)
        seat = whole_number("seat", seat, 0, rules.players - 1)
        for name, text in (("hand", hand), ("moves", moves), ("widow", widow)):
            check_length(name, text)
        opening = story_opening(rules, 0, scores, carry, forehand, dealer, club_ace_rule)
        return cls(rules, seat_story(rules, opening, seat, hand, widow, move_ids(moves)), seat)

    @classmethod
    def from_position(cls, text: str) -> Self:
        """The view that `position` wrote. A game's position gives the view of the seat to act."""
        reading = read_position(text)
        return cls(reading.rules, *reading.view_row())

    def position(self) -> str:
        """The view as one line of text, with no hand but the seat's own."""
        return position_line(position_fields(self, self._viewer))

    @property
    def seat(self) -> int:
        return self._viewer

    @property
    def side(self) -> int:
        return self._viewer % self._rules.sides

    @property
    def hand(self) -> list[int]:
        """Sorted card ids."""
        return members(self._row[s.HANDS + self._viewer])

    @property
    def unseen(self) -> list[int]:
        """The cards in other hands, in the widow or among another seat's discards."""
        return members(unseen_cards(self._row, self._viewer))

    def as_batch(self) -> "ViewBatch":
        """This view as a batch of one."""
        return ViewBatch(self._row[None], np.array([self._viewer], np.int64))

    @property
    def observation(self) -> NDArray[np.float32]:
        """As the environments give it; `observation_layout` names its fields."""
        return self.as_batch().observation[0].astype(np.float32)

    @property
    def action_mask(self) -> s.Bytes:
        """1 for each legal action. All zeros off turn."""
        return self.as_batch().action_mask[0]

    @property
    def history(self) -> s.Bytes:
        """`moves` for sequence models: rows of (relative seat, action), padded with -1."""
        return self.as_batch().history[0]

    def sample(self, seed: int | None = None) -> Game:
        """A game that the seat could be in, with its own future shuffles. Every possible world is equally likely."""
        return Game._of(self._rules, self.as_batch()._worlds(1, seed_key(seed))[0, 0])

    def __repr__(self) -> str:
        trick = actions_text(card for _, card in self.trick)
        return f"<View of seat {self.seat}: hand [{actions_text(self.hand)}], trick [{trick}], scores {self.scores}>"


class ViewBatch:
    """Views of many games. Its arrays have a row per game, are int8 but for insight, and are made when first read."""

    def __init__(self, views: s.Rows, seats: s.Ints) -> None:
        self._rows, self._seats = views, seats

    @classmethod
    def stack(cls, views: Iterable[View]) -> Self:
        """A batch of these views, in order."""
        listed = list(views) if isinstance(views, Iterable) and not isinstance(views, str) else None
        if listed is None or not all(isinstance(view, View) for view in listed):
            raise InputError(f"expected a list of views, such as [game.view(0)], not {shown(listed or views)}")
        rows = np.array([view._row for view in listed], np.int64).reshape(-1, s.ROW_SIZE)
        return cls(rows, np.array([view.seat for view in listed], np.int64))

    @cached_property
    def seat(self) -> s.Ints:
        return self._seats.copy()  # kernels index by the seats, so a caller's writes must not reach them

    @cached_property
    def _encoded(self) -> tuple[s.Bytes, s.Bytes]:
        observations, masks = np.empty((len(self), OBSERVATION_SIZE), np.int8), np.empty((len(self), ACTIONS), np.int8)
        observe_all(self._rows, self._seats, observations, masks)
        return observations, masks

    @property
    def observation(self) -> s.Bytes:
        return self._encoded[0]

    @property
    def action_mask(self) -> s.Bytes:
        return self._encoded[1]

    @cached_property
    def history(self) -> s.Bytes:
        histories = np.empty((len(self), s.MAX_MOVES, 2), np.int8)
        write_histories(self._rows, self._seats, histories)
        return histories

    @cached_property
    def _insight(self) -> tuple[Floats, Floats, s.Bytes]:
        suits, deals = np.empty((len(self), SUITS, SUIT_SIZE), np.float32), np.empty((len(self), DEAL_SIZE), np.float32)
        places = np.empty((len(self), ACTIONS), np.int8)
        encode_insights(self._rows, self._seats, fixed_equity(2).ravel(), fixed_equity(3).ravel(), suits, deals, places)
        return suits, deals, places

    @property
    def suit_insight(self) -> Floats:
        """Float32 (n, 4, 176): each suit's cards by their place among those in play, and who probably holds them."""
        return self._insight[0]

    @property
    def deal_insight(self) -> Floats:
        """Float32 (n, 181): what each way of ending the deal is worth at this score, and the state of play."""
        return self._insight[1]

    @property
    def places(self) -> s.Bytes:
        """(n, 47): each action's slot among logits that are ordered by place, for `slots.gather(1, places)`."""
        return self._insight[2]

    def select(self, which: NDArray[np.bool_] | NDArray[np.integer] | Sequence[int] | slice) -> Self:
        """The views at some indices, or under a boolean mask."""
        try:
            chosen = np.arange(len(self))[which].reshape(-1)
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(f"cannot select from {len(self)} views: {error}") from None
        return type(self)(self._rows[chosen], self._seats[chosen])

    def _worlds(self, samples: int, key: int) -> s.Ints:
        worlds = np.empty((len(self), samples, s.ROW_SIZE), np.int64)
        sample_worlds(self._rows, self._seats, key, workspace(), worlds)
        return worlds

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> View:
        index = whole_number("the index of a view", index, -len(self), len(self) - 1)
        return View(rules_of(self._rows[index]), self._rows[index].copy(), int(self._seats[index]))

    def __iter__(self) -> Iterator[View]:
        return (self[index] for index in range(len(self)))
