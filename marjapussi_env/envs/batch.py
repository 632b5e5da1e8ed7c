"""`BatchEnv`: many games, stepped together in one call."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..engine import state as s
from ..engine.cards import CARDS, SUITS
from ..engine.insight import HIDDEN_SIZE
from ..engine.state import NO_ACTION, Flags
from ..game.deals import Deals
from ..game.game import Game, ViewBatch
from ..game.notation import IllegalActionError
from ..game.position import refusal
from ..game.rules import GameRules, checked_rules
from ..support.checks import InputError, flag, integer_array, known_keys, seed_key, sequence, whole_number
from ..support.threads import Threads
from ..support.unseeded import Unseeded
from .episodes import Episodes, StartScores
from .rewards import Reward
from .starts import checked_games, playable_rows

MAX_GAMES = 1_000_000
_OPTIONS = ("seed", "threads", "skip_forced", "copy", "episode", "reward", "max_deals", "start_scores", "history")


def new_streams(games: int, key: int) -> s.Ints:
    """Each game's seed stream: a row of the key, the game's index and the number of matches started."""
    streams = np.zeros((games, 3), np.int64)
    streams[:, 0], streams[:, 1] = key, np.arange(games)
    return streams


class Games:
    """A mixin that gives views, states and copies of a batch's games.

    `seats` is a seat or a seat per game, by default the seats to act.
    """

    _rows: s.Rows
    _table: GameRules

    def __len__(self) -> int:
        return len(self._rows)

    def _started_rows(self) -> s.Rows:
        return self._rows

    def _seats(self, seats: Any) -> s.Ints:
        if seats is None:
            return self._rows[:, s.TURN].copy()
        last = self._table.players - 1
        if not isinstance(seats, Sequence) and getattr(seats, "ndim", 0) == 0:
            return np.full(len(self), whole_number("a seat", seats, 0, last), np.int64)
        checked = integer_array("seats", seats, len(self)).copy()
        for seat in checked[(checked < 0) | (checked > last)]:
            whole_number("a seat", int(seat), 0, last)
        return checked

    def _check_actions(self, which: s.Ints | slice, actions: s.Ints, any_action: bool = False) -> None:
        """Refuse illegal moves in the games `which`. With `any_action`, refuse only ids that are out of range."""
        spec = self._table.spec
        if any_action:
            place = next(iter(np.flatnonzero((actions < 0) | (actions >= spec.actions))), -1)
        else:
            place = spec.kernels.first_illegal(self._rows[which, s.LEGAL].copy(), actions)
        if place >= 0:
            index = int(np.arange(len(self))[which][place])
            try:
                raise refusal(self.game(index), spec.notation.id(int(actions[place])))
            except IllegalActionError as error:
                raise IllegalActionError(f"game {index}: {error}" if len(self) > 1 else str(error)) from None

    def views(self, seats: ArrayLike | None = None) -> ViewBatch:
        """What the seats know. `seats` is a seat or one for each game, by default the seats to act."""
        return ViewBatch.of_games(self._table.spec, self._started_rows(), self._seats(seats))

    def state(self, seats: ArrayLike | None = None) -> s.Bytes:
        """Observations followed by the hidden cards, for centralised critics."""
        states = np.empty((len(self), self._table.spec.state_size), np.int8)
        self._table.spec.kernels.encode_states(self._started_rows(), self._seats(seats), states)
        return states

    def hidden_insight(self, seats: ArrayLike | None = None) -> NDArray[np.float32]:
        """The hidden cards by suit and place, for critics that read insight: (games, 4, size)."""
        hidden = np.empty((len(self), SUITS, HIDDEN_SIZE), np.float32)
        self._table.spec.part("insight").write_hidden(self._started_rows(), self._seats(seats), hidden)
        return hidden

    def holders(self, seats: ArrayLike | None = None) -> s.Bytes:
        """The seat that holds each card, counted from `seats`, or -1 for a card that is in no hand: (games, 36)."""
        players = self._table.players
        columns = s.HANDS + (self._seats(seats)[:, None] + np.arange(players)) % players
        hands = np.take_along_axis(self._started_rows(), columns, axis=1).astype("<u8")
        held = np.unpackbits(hands[..., None].view(np.uint8), axis=2, count=CARDS, bitorder="little").view(np.int8)
        return np.einsum("gsc,s->gc", held, np.arange(1, players + 1, dtype=np.int8)) - 1

    def game(self, index: int) -> Game:
        """A copy of one game, with every card open."""
        spec, index = self._table.spec, whole_number("the index of a game", index, 0, len(self) - 1)
        row = self._started_rows()[index].copy()
        row[s.LEGAL] = spec.kernels.legal_actions(row)  # an ended episode's row has none, but its match may go on
        return Game.of_row(spec.rules.of_row(row), row)


class FinalGames(Games):
    """The games whose episodes just ended, as their last card left them."""

    def __init__(self, table: GameRules, rows: s.Rows, indices: NDArray[np.intp], terminated: Flags) -> None:
        self._table, self._rows, self._terminated = table, rows, terminated
        self.indices = indices  # their places in the batch, in order

    def views(self, seats: ArrayLike | None = None) -> ViewBatch:
        """What the seats know, by default the seats to act.

        A terminated game's mask is zero. A truncated game's holds the moves that the seat has, or would have on turn.
        """
        views = super().views(seats)
        for index in np.flatnonzero(~self._terminated):
            views.rows[index, s.LEGAL] = views.spec.kernels.actions_on_turn(views.rows[index], views.seat[index])
        return views


@dataclass(frozen=True, eq=False, slots=True)
class BatchStep:
    """The result of `BatchEnv.step` or `reset`, with a row per game.

    After a restart, the first three fields and `history` describe the new episode, and the rest the finished one.
    """

    observation: s.Bytes
    action_mask: s.Bytes
    seat: s.Ints
    rewards: NDArray[np.float32]
    terminated: Flags
    truncated: Flags
    deal_ended: Flags
    scores: s.Ints
    final: FinalGames
    deals: Deals
    history: s.Bytes | None  # only with `history=True`


class BatchEnv(StartScores, Unseeded, Games):
    """`games` tables that each take one move a step, and restart when their episode ends.

    `rules` is one variant, or a list with one per game, all of one game and table size. Without a `seed` the
    deals are fresh.
    """

    def __init__(
        self,
        rules: GameRules | Sequence[GameRules] | None,
        games: int | None = None,
        seed: int | None = None,
        *,
        threads: int | Literal["all"] = 1,
        skip_forced: bool = False,
        copy: bool = True,
        episode: str = "match",
        reward: Reward | None = None,
        max_deals: int = 200,
        start_scores: Sequence[Sequence[int]] | None = None,
        history: bool = False,
        **unexpected: object,
    ) -> None:
        known_keys("option", unexpected, _OPTIONS)
        listed = isinstance(rules, Sequence) and not isinstance(rules, str)
        if games is None and isinstance(rules, Sequence):
            games = len(rules)
        games = whole_number("the number of games", games, 1, MAX_GAMES)
        variants = [checked_rules(each) for each in (sequence("rules", rules, games, "game") if listed else [rules])]
        self._table = variants[0]
        for each in set(variants):
            if each.spec is not self._table.spec:
                games_given = f"{self._table.spec.title} and {each.spec.title}"
                raise InputError(f"the rules of one batch must all be of one game, not {games_given}; make two batches")
            if each.players != self._table.players:
                raise InputError("the rules of one batch must all have the same number of players")
        episodes = Episodes.checked(self._table.spec, episode, reward, max_deals)
        self._options = (episodes.by_deal, episodes.by_points, flag("skip_forced", skip_forced), episodes.max_deals)
        self._reward = episodes.function
        self._copy, self._history = flag("copy", copy), flag("history", history)
        self._threads = Threads(threads)
        self.start_scores = start_scores
        self._streams = new_streams(games, seed_key(seed))
        self._note_seed(seed)

        empty = {each: each.empty_row() for each in set(variants)}
        self._rows = np.empty((games, self._table.spec.kernels.ROW_SIZE), np.int64)
        self._rows[:] = [empty[each] for each in variants]
        self._finals = np.empty_like(self._rows)
        self._buffers: tuple[NDArray[Any], ...] | None = None
        self._starts: s.Rows | None = None
        self._started = False

    @classmethod
    def from_games(cls, games: Sequence[Game], seed: int | None = None, **options: Any) -> Self:
        """A batch that starts from copies of these games, and returns to them at every `reset`.

        Each game plays its own match to the end, and `seed` deals the matches that follow. It takes all the options.
        """
        listed = checked_games(games)
        batch = cls([game.rules for game in listed], len(listed), seed, **options)
        batch._starts = playable_rows(listed, batch._options[-1])
        batch._rows[:], batch._started = batch._starts, True
        return batch

    @property
    def players(self) -> int:
        return self._table.players

    def _started_rows(self) -> s.Rows:
        if not self._started:
            raise RuntimeError("the batch has no games yet, or its reward failed; call reset() first")
        return self._rows

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start every game's next match, or with a seed its first. A batch `from_games` goes back to those games."""
        if seed is not None:
            self._streams = new_streams(len(self), seed_key(seed))
            self._note_seed(seed)
        self._started = True
        if self._starts is not None:
            self._rows[:] = self._starts
        return self._advance(np.full(len(self), NO_ACTION), restart=self._starts is None)

    def step(self, actions: ArrayLike) -> BatchStep:
        """Make one move in each game. If any is illegal, no game moves."""
        checked = integer_array("actions", actions, len(self._started_rows()))
        self._check_actions(slice(None), checked)
        return self._advance(checked, restart=False)

    def _new_buffers(self) -> tuple[NDArray[Any], ...]:
        games, spec = len(self), self._table.spec
        return (
            np.empty((games, spec.observation_size), np.int8),
            np.empty((games, spec.actions), np.int8),
            np.empty(games, np.int64),
            np.empty((games, self._table.players), np.float32),
            np.empty(games, np.bool_),
            np.empty(games, np.bool_),
            np.empty(games, np.bool_),
            np.empty((games, self._table.sides), np.int64),
        )

    def _advance(self, actions: s.Ints, restart: bool) -> BatchStep:
        if self._must_draw():
            self._streams = new_streams(len(self), seed_key(None))
        out = self._buffers or self._new_buffers()
        if not self._copy:
            self._buffers = out
        spec, shared = self._table.spec, (restart, self._options, self._start_scores)
        self._threads.run(spec.kernels.step_all, shared, (self._rows, self._streams, actions, self._finals, *out))
        observation, action_mask, seat, rewards, terminated, truncated, deal_ended, scores = out
        scored, ended = deal_ended.nonzero()[0], (terminated | truncated).nonzero()[0]
        deals = spec.deals(self._table, self._finals.take(scored, 0), scored)
        final = FinalGames(self._table, self._finals.take(ended, 0), ended, terminated[ended])
        if self._reward and len(scored):
            self._started = False  # if the function fails, the games have moved on and their rewards are lost
            self._reward.pay(deals, scores.shape[1], scored, rewards)
            self._started = True
        history = self.views().history if self._history else None
        return BatchStep(
            observation, action_mask, seat, rewards, terminated, truncated, deal_ended, scores, final, deals, history
        )

    def close(self) -> None:
        """Stop the threads, if any were started."""
        self._threads.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
