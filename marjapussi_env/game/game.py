"""`Game`, `View` and `ViewBatch`. They share a module because a game gives views, and a view samples games."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.cards import SUITS
from ..engine.loops.turns import ILLEGAL
from ..engine.loops.views import first_off_turn
from ..engine.sampling import workspace
from ..engine.state import Floats
from ..support.checks import InputError, known_keys, seed_key, shown, whole_number
from .description import description
from .notation import cards_text, members
from .position import Position, refusal
from .position_format import check_length, position_fields, position_line, read_position
from .rules import GameRules, check_same_game, checked_rules
from .setup import opening_row, setup_keys
from .spec import DEFAULT_GAME, GameSpec, spec_named


class Game(Position):
    """A match, with every card known. Agents get a `View` instead.

    `scores`, `hands`, `forehand` and the game's own keywords, such as `carry`, set up its opening deal. A `seed` of
    None draws a fresh one.
    """

    def __init__(
        self,
        rules: GameRules | None = None,
        seed: int | None = 0,
        *,
        scores: Sequence[int] | None = None,
        hands: Sequence[str | Sequence[int | str]] | None = None,
        forehand: int | None = None,
        **own: Any,
    ) -> None:
        rules = checked_rules(rules)
        known_keys("keyword", own, setup_keys(rules))
        super().__init__(rules, opening_row(rules, seed_key(seed), scores, hands, forehand, **own))

    @classmethod
    def of_row(cls, rules: GameRules, row: s.Row) -> Self:
        """A game that changes this row in place as it is played. It is for this package."""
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
        return cls.of_row(reading.rules, reading.game_row(seed_key(seed)))

    def position(self) -> str:
        """The game as one line of text, with every hand but without its seed."""
        return position_line(position_fields(self, None))

    def apply(self, action: int | str) -> None:
        """Make the move of the seat to act. A deal's last card scores it and, unless the match is over, deals again."""
        number = action if type(action) is int and 0 <= action < self.spec.actions else self.spec.notation.id(action)
        if self.spec.kernels.apply(self.row, number) == ILLEGAL:
            raise refusal(self, number)

    def hand(self, seat: int) -> list[int]:
        """The sorted ids of the seat's cards."""
        return members(self.row[s.HANDS + self._seat(seat)])

    def dealt(self, seat: int) -> list[int]:
        """The hand as it was dealt."""
        return members(self.spec.kernels.dealt_hand(self.row, self._seat(seat)))

    def view(self, seat: int) -> "View":
        """A snapshot of all that the seat has seen in this deal, and nothing else."""
        seat, row = self._seat(seat), np.empty_like(self.row)
        self.spec.kernels.blank(self.row, seat, row)
        return View(self._rules, row, seat)

    def clone(self) -> Self:
        """An independent copy, with the same future shuffles."""
        return self.of_row(self._rules, self.row.copy())

    __copy__ = clone

    def __repr__(self) -> str:
        return f"<Game: deal {self.deal_number}, scores {self.scores}, seat {self.turn} to act, phase {self.phase!r}>"


class View(Position):
    """What one seat knows. Get one from `Game.view` or `from_moves`. Its seats and sides are those of the table."""

    def __init__(self, rules: GameRules, row: s.Row, seat: int) -> None:
        super().__init__(rules, row)
        self._viewer = seat

    @classmethod
    def from_moves(
        cls,
        rules: GameRules | None,
        seat: int,
        hand: str | Sequence[int | str],
        moves: str | Sequence[int | str] = (),
        forehand: int | None = None,
        scores: Sequence[int] | None = None,
        *,
        dealer: int | None = None,
        widow: str | Sequence[int | str] | None = None,
        **own: Any,
    ) -> Self:
        """The view of a seat that was dealt `hand` and saw `moves`. A story that no deal fits is refused.

        A card that the seat did not see is `??`, and `widow` is given only if it saw that. The forehand is seat 0 by
        default, and the dealer sits to his right. A game may take keywords of its own, such as `carry`.
        """
        rules = checked_rules(rules)
        seat = whole_number("seat", seat, 0, rules.players - 1)
        for name, text in (("hand", hand), ("moves", moves), ("widow", widow)):
            check_length(name, text)
        spec = rules.spec
        known_keys("keyword", own, spec.opening.STORY_KEYS)
        opening = spec.opening.of_story(rules, 0, scores, forehand, dealer, **own)
        ids = spec.notation.move_ids(moves, spec.max_moves)
        return cls(rules, spec.seat_story(rules, opening, seat, hand, widow, ids), seat)

    @classmethod
    def from_position(cls, text: str) -> Self:
        """The view that `position` wrote. A game's position gives the view of its `seat`, or of the seat to act."""
        reading = read_position(text)
        return cls(reading.rules, *reading.view_row())

    def position(self) -> str:
        """The view as one line of text, with no hand but the seat's own."""
        return position_line(position_fields(self, self._viewer))

    def describe(self) -> str:
        """All that the seat knows of this deal, and its legal moves as they are typed, in plain text for a prompt."""
        return description(self)

    @property
    def seat(self) -> int:
        return self._viewer

    @property
    def side(self) -> int:
        return self._viewer % self._rules.sides

    @property
    def hand(self) -> list[int]:
        """The sorted ids of the seat's cards."""
        return members(self.row[s.HANDS + self._viewer])

    @property
    def unseen(self) -> list[int]:
        """The cards in other hands, in the widow or among another seat's discards."""
        return members(self.spec.kernels.unseen_cards(self.row, self._viewer))

    def as_batch(self) -> "ViewBatch":
        """This view as a batch of one."""
        return ViewBatch(self.spec, self.row[None], np.array([self._viewer], np.int64))

    @property
    def observation(self) -> NDArray[np.float32]:
        """The observation, as the environments give it. `observation_layout` names its fields."""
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
        """A determinization: a game that the seat could be in, drawn uniformly, with its own future shuffles."""
        return Game.of_row(self._rules, self.as_batch().worlds(1, seed_key(seed))[0, 0])

    def __repr__(self) -> str:
        trick = cards_text(card for _, card in self.trick)
        return f"<View of seat {self.seat}: hand [{cards_text(self.hand)}], trick [{trick}], scores {self.scores}>"


class ViewBatch:
    """Views of many matches of one game. Its arrays have a row per view, and are made when they are first read.

    They are int8, but for `seat` and insight. `spec` and `rows` are for this package.
    """

    def __init__(self, spec: GameSpec, views: s.Rows, seats: s.Ints) -> None:
        self.spec, self.rows, self._seats = spec, views, seats

    @classmethod
    def of_games(cls, spec: GameSpec, rows: s.Rows, seats: s.Ints) -> Self:
        """What each of `seats` sees of the game in its row. It is for this package."""
        views = np.empty_like(rows)
        spec.kernels.blank_all(rows, seats, views)
        return cls(spec, views, seats)

    @classmethod
    def stack(cls, views: Iterable[View]) -> Self:
        """A batch of these views, in order."""
        listed = list(views) if isinstance(views, Iterable) and not isinstance(views, str) else None
        if listed is None or not all(isinstance(view, View) for view in listed):
            raise InputError(f"expected a list of views, such as [game.view(0)], not {shown(listed or views)}")
        spec = listed[0].spec if listed else spec_named(DEFAULT_GAME)
        for index, view in enumerate(listed):
            check_same_game(f"view {index}", view.spec, spec)
        rows = np.array([view.row for view in listed], np.int64).reshape(-1, spec.kernels.ROW_SIZE)
        return cls(spec, rows, np.array([view.seat for view in listed], np.int64))

    def check_table(self, rules: GameRules, what: str) -> None:
        """Refuse these views unless they have the game and the table size of `rules`, which `what` is made for."""
        check_same_game(what, rules.spec, self.spec)
        if set(self.rows[:, s.PLAYERS].tolist()) - {rules.players}:  # for a few rows, quicker than numpy
            raise InputError(f"{what} is for {rules.players} players, and this table is not")

    @cached_property
    def seat(self) -> s.Ints:
        return self._seats.copy()  # kernels index by the seats, so a caller's writes must not reach them

    @cached_property
    def _encoded(self) -> tuple[s.Bytes, s.Bytes]:
        observations = np.empty((len(self), self.spec.observation_size), np.int8)
        masks = np.empty((len(self), self.spec.actions), np.int8)
        self.spec.kernels.observe_all(self.rows, self._seats, observations, masks)
        return observations, masks

    @property
    def observation(self) -> s.Bytes:
        return self._encoded[0]

    @property
    def action_mask(self) -> s.Bytes:
        return self._encoded[1]

    @cached_property
    def history(self) -> s.Bytes:
        histories = np.empty((len(self), self.spec.max_moves, 2), np.int8)
        self.spec.kernels.write_histories(self.rows, self._seats, histories)
        return histories

    @cached_property
    def _insight(self) -> tuple[Floats, Floats, s.Bytes]:
        insight, count = self.spec.part("insight"), len(self)
        suits = np.empty((count, SUITS, insight.SUIT_SIZE), np.float32)
        deals, places = np.empty((count, insight.DEAL_SIZE), np.float32), np.empty((count, self.spec.actions), np.int8)
        insight.write(self.rows, self._seats, suits, deals, places)
        return suits, deals, places

    @property
    def suit_insight(self) -> Floats:
        """Float32 (n, 4, size): each suit's cards by their place among those in play, and who probably holds them."""
        return self._insight[0]

    @property
    def deal_insight(self) -> Floats:
        """Float32 (n, size): what each way of ending the deal is worth at this score, and the state of play."""
        return self._insight[1]

    @property
    def places(self) -> s.Bytes:
        """(n, actions): each action's slot among logits that are ordered by place, for `slots.gather(1, places)`."""
        return self._insight[2]

    def select(self, which: NDArray[np.bool_] | NDArray[np.integer] | Sequence[int] | slice) -> Self:
        """The views at some indices, or under a boolean mask."""
        try:
            chosen = np.arange(len(self))[which].reshape(-1)
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(f"cannot select from {len(self)} views: {error}") from None
        return type(self)(self.spec, self.rows[chosen], self._seats[chosen])

    def first_off_turn(self) -> int:
        """The index of the first view whose seat has no move to make, or -1. It is for this package."""
        return first_off_turn(self.rows, self._seats)

    def legal_masks(self) -> s.Flags:
        """The action masks as fresh booleans, which no caller can have written into. It is for this package."""
        return legal_masks(self.spec, self.rows)

    def worlds(self, samples: int, key: int) -> s.Rows:
        """Rows of games that the viewers could be in, as (views, samples, row). It is for this package."""
        worlds = np.empty((len(self), samples, self.spec.kernels.ROW_SIZE), np.int64)
        self.spec.kernels.sample_worlds(self.rows, self._seats, key, workspace(), worlds)
        return worlds

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> View:
        index = whole_number("the index of a view", index, -len(self), len(self) - 1)
        return View(self.spec.rules.of_row(self.rows[index]), self.rows[index].copy(), int(self._seats[index]))

    def __iter__(self) -> Iterator[View]:
        return (self[index] for index in range(len(self)))


def legal_masks(spec: GameSpec, rows: s.Rows) -> s.Flags:
    """For each row, which actions are open to its seat to act."""
    masks = np.empty((len(rows), spec.actions), np.int8)
    spec.kernels.write_masks(rows, masks)
    return masks.view(np.bool_)
