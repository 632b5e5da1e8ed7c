"""The PettingZoo AEC environment. It checks its input itself, since the usual wrappers are slower than the game."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.env import AECIterable

from ..engine import state as s
from ..engine.loops.batch import drawn_row, match_seed
from ..engine.loops.turns import ILLEGAL, MATCH, NOTHING
from ..game.game import Game
from ..game.position import refusal
from ..game.rules import GameRules, checked_rules, rule_names
from ..game.setup import opening_row
from ..game.spec import DEFAULT_GAME, all_specs
from ..support.checks import InputError, flag, known_keys, one_of, seed_key, shown, unknown
from ..support.unseeded import Unseeded
from .episodes import SHARED_OPTIONS, Episodes, StartScores, setup_in
from .frames import RENDER_METADATA, Frame, Frames
from .rewards import Reward
from .spaces import action_space, observation_space, state_space
from .starts import checked_position

_INTEGERS = (int, np.int64, np.int32)
_INT8, _FLOAT32 = np.dtype(np.int8), np.dtype(np.float32)  # NumPy would look these up at every call


class _Scratch(threading.local):
    """Each thread's buffers for encoding observations. Reusing one is quicker than allocating it."""

    def __init__(self) -> None:
        self.encoded = {spec: np.empty(spec.observation_size, np.int8) for spec in all_specs()}


_scratch = _Scratch()


class _Turns(AECIterable):
    """PettingZoo's `agent_iter` as a generator, which saves a method call at every move."""

    def __iter__(self) -> Any:
        env, left = self.env, self.max_iter
        while env.agents and left > 0:
            left -= 1
            yield env.agent_selection


class AecEnv(StartScores, Unseeded, AECEnv):
    """A PettingZoo environment with an agent in each seat.

    `game` and any field of the rules may be given as keywords, and a field overrides `rules`.
    """

    metadata = {"name": f"{DEFAULT_GAME}_v0", "is_parallelizable": False, **RENDER_METADATA}  # noqa: RUF012

    def __init__(
        self,
        rules: GameRules | None = None,
        *,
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
        super().__init__()
        known_keys("option", variant, rule_names() + SHARED_OPTIONS)
        self._table = checked_rules(rules, **variant)
        spec = self._spec = self._table.spec
        self.metadata = {**self.metadata, "name": f"{spec.name}_v0"}
        self._episodes = Episodes.checked(spec, episode, reward, max_deals)
        self.start_scores = start_scores
        self._history = flag("history", history)
        self._forfeits = one_of("on_illegal", on_illegal, ("raise", "forfeit")) == "forfeit"
        self._frames = Frames(self._table, render_mode, render_seat)
        self.render_mode = self._frames.mode

        self.possible_agents = [f"player_{seat}" for seat in range(self._table.players)]
        self.observation_spaces = {agent: observation_space(spec, self._history) for agent in self.possible_agents}
        self.action_spaces = {agent: action_space(spec) for agent in self.possible_agents}
        self.state_space = state_space(spec)
        self.agents: list[str] = []

        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._game: Game | None = None
        self._stream: int | None = None  # the key from which the seeds of later matches come
        self._matches = 0
        self._note_seed(None)
        self._playing = False  # an episode has begun and not ended
        self._cut_short = False  # it was truncated, and not terminated
        self._paid = False  # `rewards` is not all zero

    @property
    def rules(self) -> GameRules:
        return self._table

    @property
    def game(self) -> Game:
        """The match being played, with every card open."""
        if self._game is None:
            raise RuntimeError("the environment has no game yet; call reset() first")
        return self._game

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[self.possible_agents[self._seat_of(agent)]]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[self.possible_agents[self._seat_of(agent)]]

    def _seat_of(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            raise unknown("agent", agent, self.possible_agents) from None

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin an episode. With a seed it is the match `Game(rules, seed)`, and later resets follow from that seed."""
        setup = setup_in(self._table, options)
        if seed is None and self._must_draw():
            self._stream = None
        if seed is not None or setup or self._stream is None or not self._continue_match():
            self._start_match(seed, setup)
        if seed is not None:
            self._note_seed(seed)
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self.game.turn]
        self._skip_agent_selection = None
        self._playing, self._paid = True, False
        if self.render_mode == "human":
            self.render()

    def _continue_match(self) -> bool:
        if not self._episodes.by_deal or self._game is None:
            return False
        return self._spec.kernels.resume_match(self._game.row, self._playing, self._episodes.max_deals)

    def _start_match(self, seed: int | None, setup: dict[str, Any]) -> None:
        if seed is not None or self._stream is None:
            stream, matches = seed_key(seed), 0
        else:
            stream, matches = self._stream, self._matches
        key = match_seed(stream, 0, matches) if matches else stream
        if "position" in setup:
            row = checked_position(setup["position"], self._table, self._episodes.max_deals).game_row(key)
        else:
            drawn = self._start_scores[drawn_row(key, len(self._start_scores))]
            row = opening_row(self._table, key, **{"scores": drawn, **setup})
        self._game, self._stream, self._matches = Game.of_row(self._table, row), stream, matches + 1

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """A seat's observation in fresh arrays, at any time.

        The mask is zero off turn. After a truncation it holds the moves that the seat would have on turn, so that a
        learner can bootstrap from it.
        """
        game, spec = self._game or self.game, self._spec
        try:
            seat = self._seats[agent]  # not through `_seat_of`, since a call costs a percent of a move
        except (KeyError, TypeError):
            seat = self._seat_of(agent)
        mask = np.empty(spec.actions, _INT8)
        spec.kernels.observe(game.row, seat, encoded := _scratch.encoded[spec], mask)
        if not self._playing:
            spec.kernels.write_mask(spec.kernels.actions_on_turn(game.row.copy(), seat) if self._cut_short else 0, mask)
        seen: dict[str, NDArray[Any]] = {"observation": encoded.astype(_FLOAT32), "action_mask": mask}
        if self._history:
            seen["history"] = game.view(seat).history
        return seen

    def last(self, observe: bool = True) -> tuple[dict[str, NDArray[Any]] | None, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise self._no_episode()
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        return (
            seen,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        if self._game is None:
            raise self._no_episode()
        return _Turns(self, max_iter)

    def _no_episode(self) -> RuntimeError:
        return RuntimeError(f"{'the episode is over' if self._game else 'no episode has begun'}; call reset() first")

    def step(self, action: Any) -> None:
        """Make the move of `agent_selection`. An agent whose episode has ended steps with None."""
        if not self._playing:
            self._retire(action)
            return
        row, spec = (self._game or self.game).row, self._spec
        number = int(action) if type(action) in _INTEGERS and 0 <= action < spec.actions else spec.notation.id(action)
        before = row.copy() if self._episodes.function else row
        ended = spec.kernels.apply(row, number)
        if ended == ILLEGAL:
            self._forfeit(number, before)
            ended = MATCH
        elif ended != NOTHING:
            self.rewards = dict(zip(self.possible_agents, self._pay(row, before), strict=True))
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.agent_selection = self.possible_agents[row.item(s.TURN)]
        if ended != NOTHING:
            self._settle_deal(ended == MATCH)
        elif self._paid:
            self.rewards, self._paid = dict.fromkeys(self.agents, 0.0), False
        if self.render_mode == "human":
            self.render()

    def _forfeit(self, action: int, before: s.Row) -> None:
        """End the match for an illegal action, and set the rewards. By default, raise the error instead."""
        if not self._forfeits:
            raise refusal(self.game, action)
        row = self.game.row
        self._spec.kernels.forfeit(row)
        factor = self._episodes.forfeit_factor(row.item(s.DEAL_NUMBER))
        paid = [reward * factor for reward in self._pay(row, before)]
        self.rewards = dict(zip(self.possible_agents, paid, strict=True))

    def _pay(self, row: s.Row, before: s.Row) -> list[float]:
        """Each seat's reward for the deal that just ended. If its function fails, the row goes back to `before`."""
        table, episodes = self._table, self._episodes
        if episodes.function is None:
            return [self._spec.kernels.reward(row, seat, episodes.by_points) for seat in range(table.players)]
        first, rewards = np.zeros(1, np.int64), np.empty((1, table.players))
        try:
            episodes.function.pay(self._spec.deals(table, row[None].copy(), first), table.sides, first, rewards)
        except BaseException:
            row[:] = before
            raise
        return rewards[0].tolist()

    def _settle_deal(self, match_over: bool) -> None:
        game, episodes = self.game, self._episodes
        self._accumulate_rewards()
        terminated, truncated = match_over or episodes.by_deal, game.deal_number >= episodes.max_deals
        self.terminations = dict.fromkeys(self.agents, terminated)
        self.truncations = dict.fromkeys(self.agents, truncated)
        self._playing, self._cut_short, self._paid = not (terminated or truncated), not terminated, True

    def _retire(self, action: Any) -> None:
        """Remove the selected agent after its episode has ended: PettingZoo's dead step."""
        if not self.agents:
            raise self._no_episode()
        if action is not None:
            raise InputError(f"the episode is over, so {self.agent_selection} can only step(None), not {shown(action)}")
        self._was_dead_step(None)

    def state(self) -> NDArray[np.float32]:
        """The observation of the seat to act, followed by the hidden cards."""
        states = np.empty((1, self._spec.state_size), np.int8)
        self._spec.kernels.encode_states(self.game.row[None], np.array([self.game.turn], np.int64), states)
        return states[0].astype(np.float32)

    def render(self) -> Frame:
        """The table as text or pixels. In `human` mode it is printed, after every move too."""
        return self._frames.of(self.game)

    def close(self) -> None:
        """There is nothing to release."""


env = AecEnv
