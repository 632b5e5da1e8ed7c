"""Games in which a learner holds one seat and agents play the others. Every single-agent environment runs on this."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..agents.loading import Spec
from ..agents.spec import AgentSpec
from ..engine import state as s
from ..engine.loops.one_seat import ANY_SEAT
from ..engine.state import NO_ACTION, Flags
from ..game.game import Game, ViewBatch, legal_masks
from ..game.rules import GameRules, checked_rules, rule_names
from ..game.setup import opening_row
from ..support.checks import InputError, flag, integer_array, known_keys, one_of, seed_key, sequence, whole_number
from ..support.unseeded import Unseeded
from .batch import MAX_GAMES, Games, new_streams
from .episodes import SHARED_OPTIONS, Episodes, StartScores, setup_in
from .frames import Frames
from .opponents import Opponents
from .rewards import Reward, RewardFunction
from .spaces import action_space, observation_space
from .starts import checked_position, learners_seat

Observations = dict[str, NDArray[Any]]
_HEURISTIC = AgentSpec("heuristic")
_OPTIONS = (*SHARED_OPTIONS, "opponents", "partner", "seat", "skip_forced")


class OneSeatGames(StartScores, Unseeded, Games):
    """Games with a learner in one seat of each. There is no autoreset, since frameworks differ in its timing.

    `which` is always an array of distinct indices of games.
    """

    def __init__(
        self,
        games: int,
        rules: GameRules | None = None,
        *,
        opponents: Spec = _HEURISTIC,
        partner: Spec | None = None,
        seat: int | None = None,
        skip_forced: bool = False,
        episode: str = "match",
        reward: Reward | None = None,
        max_deals: int = 200,
        start_scores: Sequence[Sequence[int]] | None = None,
        history: bool = False,
        on_illegal: str = "raise",
        render_mode: str | None = None,
        render_seat: int | None = None,
        **variant: Any,
    ) -> None:
        known_keys("option", variant, rule_names() + _OPTIONS)
        games = whole_number("num_envs", games, 1, MAX_GAMES)
        self._table = checked_rules(rules, **variant)
        self.spec = self._table.spec
        self._episodes = Episodes.checked(self.spec, episode, reward, max_deals)
        self._seat = ANY_SEAT if seat is None else whole_number("seat", seat, 0, self._table.players - 1)
        self._skip_forced, self._history = flag("skip_forced", skip_forced), flag("history", history)
        self._forfeits = one_of("on_illegal", on_illegal, ("raise", "forfeit")) == "forfeit"
        self.start_scores = start_scores
        self.frames = Frames(self._table, render_mode, render_seat)
        self.observation_space: Any = observation_space(self.spec, self._history)
        self.action_space = action_space(self.spec)

        key = seed_key(None)
        self.opponents = Opponents(self._table, games, opponents, partner, key)
        self._streams = new_streams(games, key)
        self._note_seed(None)
        self._rows = np.tile(self._table.empty_row(), (games, 1))
        self._started = False
        self.all = np.arange(games)
        self.seats = np.zeros(games, np.int64)

    @property
    def rules(self) -> GameRules:
        return self._table

    def _started_rows(self) -> s.Rows:
        if not self._started:
            raise RuntimeError("no episode has begun, or an agent or the reward failed in it; call reset() first")
        return self._rows

    @property
    def ended(self) -> Flags:
        rows = self._started_rows()
        return (rows[:, s.LEGAL] == 0) | (rows[:, s.DEAL_NUMBER] == self._episodes.max_deals)

    def live_game(self, index: int) -> Game:
        """One game that shares its row with the environment, and so follows the moves until `release_games`."""
        return Game.of_row(self._table, self._started_rows()[index])

    def release_games(self) -> None:
        """Detach the games that `live_game` returned, so that later moves do not change them."""
        self._rows = self._rows.copy()

    def seed(self, seed: object) -> None:
        """Seed the games, for frameworks that do that apart from a reset. A reset must follow."""
        self._reseed(self.all, self._streams_for(self.all, seed))
        self._note_seed(seed)
        self._started = False

    def _streams_for(self, which: s.Ints, seed: Any) -> s.Ints:
        """The games' seed streams. With a list of seeds, each game deals as a single environment with its seed."""
        if not isinstance(seed, list | tuple | range) and not getattr(seed, "ndim", 0):
            return new_streams(len(self), seed_key(seed))[which]
        return np.concatenate([new_streams(1, seed_key(each)) for each in sequence("seed", seed, len(which), "game")])

    def _reseed(self, which: s.Ints, streams: s.Ints) -> None:
        for key in streams[:1, 0].tolist():
            self.opponents.seed(key)
        self._streams[which] = streams

    def reset(self, which: s.Ints, seed: object = None, options: object = None) -> None:
        """Begin episodes, and play up to the learner's first move, which is not skipped even if it is forced."""
        setup, streams = setup_in(self._table, options), None if seed is None else self._streams_for(which, seed)
        set_up = self._checked_setup(setup) if setup else None
        if len(which) < len(self):
            self._started_rows()
        if streams is not None:
            self._reseed(which, streams)
            self._note_seed(seed)
        elif self._must_draw():
            self._reseed(self.all, streams := self._streams_for(self.all, None))
        goes_on = self._started and self._episodes.by_deal and streams is None and not setup
        new, max_deals = np.full(len(which), not goes_on), self._episodes.max_deals
        self.spec.kernels.begin_episodes(
            self._rows, which, self._streams, self._start_scores, max_deals, self._seat, self.seats, new
        )
        if set_up:
            set_up(which)
        self.opponents.sit_down(which, self.seats[which], which[new])
        self._play(which, np.full(len(which), NO_ACTION), skip_forced=False)

    def _checked_setup(self, setup: dict[str, Any]) -> Callable[[s.Ints], None]:
        """A function that applies the set-up to new matches. It is checked here, before any game has changed."""

        def deal_again(which: s.Ints) -> None:
            for index in which:
                row = self._rows[index]  # it keeps its seed and, unless the set-up has others, its scores
                drawn = {"scores": row[s.SCORES : s.SCORES + self._table.sides]}
                row[:] = opening_row(self._table, row.item(s.SEED), **drawn | setup)

        def take_position(which: s.Ints) -> None:
            for index in which:
                self._rows[index], self.seats[index] = reading.game_row(self._rows[index, s.SEED]), seat

        if "position" not in setup:
            opening_row(self._table, 0, **setup)
            return deal_again
        reading = checked_position(setup["position"], self._table, self._episodes.max_deals)
        seat = learners_seat(reading, None if self._seat == ANY_SEAT else self._seat)
        return take_position

    def step(self, which: s.Ints, actions: ArrayLike) -> tuple[NDArray[np.float64], Flags, Flags]:
        """Make the learner's moves, and play up to its next ones. Returns rewards, terminations and truncations.

        Each has an entry for every game, in `which` or not. If a move is refused, no game moves.
        """
        checked, ended = integer_array("actions", actions, len(which)), self.ended[which]
        if ended.any():
            where = f" of game {which[ended.argmax()]}" if len(self) > 1 else ""
            raise RuntimeError(f"the episode{where} is over; call reset() first")
        self._check_actions(which, checked, self._forfeits)
        results = self._play(which, checked, self._skip_forced)
        if self._forfeits:
            won = which[self._rows[which, s.WINNERS] != 0]
            forfeited = won[self._rows[won, s.LAST_TRICK_SIDE] == s.NOBODY]
            results[0][forfeited] *= self._episodes.forfeit_factor(self._rows[forfeited, s.DEAL_NUMBER])
        return results

    def _play(self, which: s.Ints, actions: s.Ints, skip_forced: bool) -> tuple[NDArray[np.float64], Flags, Flags]:
        episodes, which = self._episodes, which.copy()
        results = np.zeros(len(self)), np.zeros(len(self), np.bool_), np.zeros(len(self), np.bool_)
        options = (episodes.by_deal, episodes.by_points, skip_forced, episodes.max_deals)
        rewards, terminated, truncated = results
        kernel_rewards = np.zeros(len(self)) if episodes.function else rewards
        shared = (options, self._rows, self.seats, self.opponents.always_asked, kernel_rewards, terminated, truncated)
        self._started = False  # if an agent raises, its games are stuck between two of the learner's turns
        while True:
            views = np.empty((len(which), self._rows.shape[1]), np.int64)  # fresh, because an agent may keep them
            moving = (which.copy(), self._rows[which, s.DEAL_NUMBER]) if episodes.function else None
            waiting = self.spec.kernels.play_on(*shared, which, actions, views)
            if episodes.function and moving:
                self._pay(episodes.function, *moving, rewards)
            if not waiting:
                self._started = True
                return results
            which, views = which[:waiting], views[:waiting]
            actions = self.opponents.choose(
                which, self.seats[which], ViewBatch(self.spec, views, views[:, s.TURN].copy())
            )

    def _pay(self, function: RewardFunction, which: s.Ints, numbers: s.Ints, rewards: NDArray[np.float64]) -> None:
        """Add the reward of each game in `which` whose deal `numbers` has ended. `play_on` ends one deal at most."""
        scored = np.sort(which[(self._rows[which, s.DEAL_NUMBER] != numbers) | (self._rows[which, s.WINNERS] != 0)])
        if len(scored):
            places, paid = np.arange(len(scored)), np.empty((len(scored), self._table.players))
            function.pay(self.spec.deals(self._table, self._rows[scored], scored), self._table.sides, places, paid)
            rewards[scored] += paid[places, self.seats[scored]]

    def _seats(self, seats: Any) -> s.Ints:
        return self.seats.copy() if seats is None else super()._seats(seats)

    def observe(self, which: s.Ints) -> Observations:
        """The learner's observations, in fresh arrays."""
        rows = self._started_rows()
        views = ViewBatch.of_games(self.spec, rows if which is self.all else rows[which], self.seats[which])
        seen: Observations = {"observation": views.observation.astype(np.float32), "action_mask": views.action_mask}
        return {**seen, "history": views.history} if self._history else seen

    def masks(self) -> Flags:
        return legal_masks(self.spec, self._started_rows())


class OneSeat:
    """A mixin with the methods that the single-agent environments of all frameworks share."""

    _games: OneSeatGames

    @property
    def rules(self) -> GameRules:
        return self._games.rules

    @property
    def start_scores(self) -> list[list[int]] | None:
        """Score rows from which each new match draws one. Assign to change them."""
        return self._games.start_scores

    @start_scores.setter
    def start_scores(self, rows: Any) -> None:
        self._games.start_scores = rows

    def set_opponents(self, opponents: Spec) -> None:
        """Change the opponents to any agent. Each game changes when its next episode begins."""
        self._games.opponents.set_opponents(opponents)

    def set_partner(self, partner: Spec | None) -> None:
        """Change the partner likewise. With None, the partner is the same agent as the opponents."""
        self._games.opponents.set_partner(partner)


def indices_of(mask: Any, games: int) -> s.Ints:
    """The indices of the games that a `reset_mask` marks."""
    flags = np.asarray(mask)
    if flags.shape != (games,) or flags.dtype != np.bool_:
        raise InputError(f"reset_mask must be {games} booleans, not {flags.dtype} of shape {flags.shape}")
    return np.flatnonzero(flags)
