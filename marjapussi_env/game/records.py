"""A match as a record: every hand and every move, so that it replays without the shuffler."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.rewards import reward
from ..support.checks import InputError, shown
from .game import Game
from .notation import action_id
from .played import MAX_RECORD_DEALS, PlayedDeal, has_scored  # pickles of release 1 look for PlayedDeal here
from .rows import views_of
from .rules import Rules


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A match as arrays with a row per move, each as the seat that made the move saw it."""

    observation: s.Bytes
    action_mask: s.Bytes
    action: s.Ints
    seat: s.Ints
    deal: s.Ints
    deal_reward: NDArray[np.float32]  # the `points` reward that the seat got for that deal
    outcome: NDArray[np.float32]  # the `win` reward that the seat got for the match; 0 if it is unfinished


class Record:
    """The finished deals of a match. A record is always legal: it is made by playing it."""

    rules: Rules
    agents: tuple[str, ...] | None  # a name for each seat

    def __init__(self, opening: Game, actions: Iterable[int | str], agents: Sequence[str] | None = None) -> None:
        """`actions` are the moves from `opening`, a game at the start of a deal. An unfinished deal is left out."""
        if not isinstance(opening, Game) or opening.moves:
            raise InputError("a record starts from a Game at the start of a deal; clone it before the first move")
        game, start, moves, deals = opening.clone(), opening.clone(), [], []
        for action in actions:
            game.apply(action)
            moves.append(action_id(action))
            if has_scored(game, start):
                deals.append(PlayedDeal(start, moves, game.clone()))
                start, moves = game.clone(), []
        self._keep(deals, agents)

    def _keep(self, deals: list[PlayedDeal], agents: Sequence[str] | None) -> None:
        if not 1 <= len(deals) <= MAX_RECORD_DEALS:
            raise InputError(f"a record holds 1 to {MAX_RECORD_DEALS:,} finished deals, not {len(deals):,}")
        rules = deals[0].start.rules
        if agents is not None and (len(agents) != rules.players or not all(isinstance(name, str) for name in agents)):
            raise InputError(f"agents must be a name for each of the {rules.players} seats, not {shown(agents)}")
        self._deals, self.rules, self.agents = deals, rules, None if agents is None else tuple(agents)

    @property
    def scores(self) -> tuple[int, ...]:
        """After the last deal."""
        return self._deals[-1].end.scores

    @property
    def winners(self) -> tuple[int, ...]:
        """Empty if the match is unfinished."""
        return self._deals[-1].end.winners

    def deals(self) -> Iterator[tuple[Game, list[int]]]:
        """Each deal as a fresh game before its first move, and its actions."""
        return ((start.clone(), list(moves)) for start, moves, _ in self._deals)

    def replay(self) -> Iterator[tuple[Game, int]]:
        """Each move as a copy of the game before it, and its action."""
        for game, moves in self.deals():
            for action in moves:
                yield game.clone(), action
                game.apply(action)

    def trajectory(self) -> Trajectory:
        """The match as arrays to learn from."""
        games, actions = zip(*self.replay(), strict=True)
        rows = np.stack([game._row for game in games])
        seats = rows[:, s.TURN].copy()
        deal = np.repeat(np.arange(len(self._deals)), [len(moves) for _, moves, _ in self._deals])
        table, ends = range(self.rules.players), [end._row for _, _, end in self._deals]
        points = np.array([[reward(end, seat, True) for seat in table] for end in ends], np.float32)
        win = np.array([reward(ends[-1], seat, False) for seat in table], np.float32)
        views = views_of(rows, seats)
        return Trajectory(
            views.observation, views.action_mask, np.array(actions), views.seat, deal, points[deal, seats], win[seats]
        )

    def to_dict(self) -> dict[str, Any]:
        """One line of a record file, before it is written as JSON."""
        from .record_format import as_data

        return as_data(self._deals, self.agents)

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """Check a record against the rules, move by move."""
        from .record_format import from_data

        record = cls.__new__(cls)
        record._keep(*from_data(data))
        return record
