"""Who holds each seat in a segment's games: the learner, a listed opponent or partner, or a past snapshot."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import marjapussi_env as mp
from marjapussi_env.agents.runner import AgentRunner, Source
from marjapussi_env.game.rules import GameRules

from ..config import PlayConfig
from ..streams import fresh_seed

LEARNER = -1
PASSER = -2  # a seat of the learner's that is made to pass in the auction, and learns nothing from that move
_NO_PLACE = -1
Ints = NDArray[np.int64]


class OtherAgents(NamedTuple):
    """The agents that play beside the learner. One that is listed several times plays that much more often."""

    opponents: Sequence[Source] = ()
    partners: Sequence[Source] = ()
    past: Source | None = None


class _Role(NamedTuple):
    """A role (opponent, past snapshot or partner): its seats, and the list of agents that share them."""

    agents: Ints  # their numbers, with repeats as listed
    places: Ints  # for each game, its place among those that have this role, or _NO_PLACE
    games: int  # how many have it
    seats: NDArray[np.bool_]  # (games, players)


def _games_for(games: int, share: float, agents: Sequence[Source]) -> int:
    """The number of games that a role gets: its share, but at least one if it has any agents."""
    return max(round(games * share), 1) if agents else 0


class Seating:
    """The assignment of seats to agents in a batch of games. It also asks the other agents for their moves."""

    def __init__(self, play: PlayConfig, rules: GameRules, rng: np.random.Generator, agents: OtherAgents) -> None:
        games, past = play.games, [agents.past] if agents.past else []
        self._sources: list[Source] = []
        self._rng = rng.spawn(1)[0]

        # In a game with an opponent, the learner holds one side and the opponent all the others.
        own_side = rng.integers(rules.sides, size=(games, 1))
        opposing = own_side != np.arange(rules.players) % rules.sides
        order, with_past = rng.permutation(games), _games_for(games, play.past_snapshots, past)
        with_fixed = min(_games_for(games, play.fixed_opponents, agents.opponents), games - bool(past))
        # A partner takes one of the two seats of the learner's side.
        joined = rng.permutation(games)[: _games_for(games, play.fixed_partners, agents.partners)]
        partnering, partner_order = np.zeros_like(opposing), np.full(games, _NO_PLACE)
        partnering[joined, own_side[joined, 0] + 2 * rng.integers(2, size=len(joined))] = True
        partner_order[joined] = np.arange(len(joined))
        roles = (
            (agents.opponents, order, with_fixed, opposing),
            (past, order - with_fixed, with_past, opposing),
            (agents.partners, partner_order, len(joined), partnering),
        )
        self._roles = [self._role(*each) for each in roles if each[0]]
        self._pass = rules.spec.part("auction").PASS if play.passing_opponents else None
        self._passing = opposing & (order >= games - round(games * play.passing_opponents))[:, None]

        keys = [fresh_seed(self._rng) for _ in self._sources]
        # These outlast `reseed`, so that a mixture's member holds its seats for the whole match.
        self._draw_keys = [fresh_seed(np.random.default_rng(key)) for key in keys]
        self._runners = [self._runner(number, key) for number, key in enumerate(keys)]
        self._remembering = [number for number, runner in enumerate(self._runners) if runner.may_remember]
        self._matches = np.arange(games)  # a number for each game's current match
        self.holders = np.full((games, rules.players), LEARNER)  # or another agent's number
        self._draw_agents(np.arange(games))

    def _runner(self, number: int, key: int) -> AgentRunner:
        return AgentRunner(self._sources[number], key, draw_key=self._draw_keys[number])

    def _role(self, listed: Sequence[Source], order: Ints, count: int, seats: NDArray[np.bool_]) -> _Role:
        """The role of the `listed` agents, in the games whose `order` is from 0 to below `count`."""
        distinct = {id(source): source for source in listed}
        numbers = {key: len(self._sources) + index for index, key in enumerate(distinct)}
        self._sources += distinct.values()
        places = np.where((order >= 0) & (order < count), order, _NO_PLACE)
        return _Role(np.array([numbers[id(source)] for source in listed]), places, count, seats)

    def _draw_agents(self, games: Ints) -> None:
        """Seat agents for a new match in these games, by stratified sampling.

        A role's games divide its list into equal parts, and each draws from its own part. So every entry gets its share
        of the matches, even if there are more entries than games.
        """
        for role in self._roles:
            chosen, entries = games[role.places[games] != _NO_PLACE], len(role.agents)
            drawn = (role.places[chosen] * entries + self._rng.integers(entries, size=len(chosen))) // role.games
            self.holders[chosen] = np.where(role.seats[chosen], role.agents[drawn, None], self.holders[chosen])

    @property
    def may_remember(self) -> bool:
        """Whether any of the agents may keep state from move to move."""
        return bool(self._remembering)

    def holder_to_act(self, step: mp.BatchStep) -> Ints:
        """For each game, who makes the next move: `LEARNER`, `PASSER`, or the number of another agent."""
        to_act = np.arange(len(self.holders)), step.seat
        holders = self.holders[to_act]
        if self._pass is not None:
            may_pass = step.action_mask[:, self._pass] == 1
            holders[self._passing[to_act] & may_pass & (holders == LEARNER)] = PASSER
        return holders

    def reseed(self, rng: np.random.Generator) -> None:
        """Give the agents without memory new seeds for an update, so that a resume need not ask them again."""
        for number in range(len(self._sources)):
            key = fresh_seed(rng)
            if number not in self._remembering:
                self._runners[number] = self._runner(number, key)

    def _ask(self, numbers: Iterable[int], env: mp.BatchEnv, holders: Ints, actions: Ints) -> None:
        for number in numbers:
            if len(games := np.flatnonzero(holders == number)):
                actions[games] = self._runners[number].choose(env.views().select(games), self._matches[games])

    def choose(self, env: mp.BatchEnv, holders: Ints, actions: Ints) -> None:
        """Fill in `actions` for the games in which the next move is not the learner's."""
        if self._pass is not None:
            actions[holders == PASSER] = self._pass
        self._ask(range(len(self._runners)), env, holders, actions)

    def remind(self, env: mp.BatchEnv, holders: Ints) -> None:
        """Show the agents with memory their views, and ignore their moves. A resume rebuilds their memory so."""
        self._ask(self._remembering, env, holders, np.empty_like(holders))

    def end_matches(self, step: mp.BatchStep) -> None:
        """Dismiss the agents of the matches that this step ended, and seat those of the next."""
        if self._roles:
            ended = step.truncated.copy()
            ended[step.deals.indices] |= step.deals.winners.any(axis=1)
            if len(games := np.flatnonzero(ended)):
                for runner in self._runners:
                    runner.forget(self._matches[games])
                self._matches[games] += len(self._matches)
                self._draw_agents(games)
