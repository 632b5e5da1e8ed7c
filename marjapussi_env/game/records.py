"""A match as a record: every hand and every move, so that it replays without the shuffler."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Self

from ..engine import state as s
from ..support.checks import InputError, shown
from .game import Game
from .notation import action_id
from .played import MAX_RECORD_DEALS, PlayedDeals, leading_ids, play_deal
from .refusals import refusal
from .rows import game_on
from .rules import Rules
from .trajectories import Trajectory, replayed

_MAX_MOVES = (MAX_RECORD_DEALS + 1) * s.MAX_MOVES  # more than a record holds


class PlayedDeal(NamedTuple):
    """A deal as the pickles of release 1 hold it."""

    start: Game
    moves: list[int]
    end: Game


class Record:
    """The finished deals of a match. A record is always legal: it is made by playing it."""

    rules: Rules
    agents: tuple[str, ...] | None  # a name for each seat

    def __init__(self, opening: Game, actions: Iterable[int | str], agents: Sequence[str] | None = None) -> None:
        """`actions` are the moves from `opening`, a game at the start of a deal. An unfinished deal is left out."""
        if not isinstance(opening, Game) or opening.moves:
            raise InputError("a record starts from a Game at the start of a deal; clone it before the first move")
        game, given = opening.clone(), list(islice(actions, _MAX_MOVES))
        moves, deals, first, scored = leading_ids(given), [], 0, True
        while scored:
            start = game._row.copy()
            made, scored = play_deal(game, moves[first : first + s.MAX_MOVES])
            if scored:
                deals.append((start, moves[first : first + made]))
            first += made
        if first < len(given):
            raise refusal(game, action_id(given[first]))
        self._keep(game.rules, PlayedDeals.of(deals, start), agents)

    def _keep(self, rules: Rules, deals: PlayedDeals, agents: Sequence[str] | None) -> None:
        if not 1 <= len(deals.moves) <= MAX_RECORD_DEALS:
            raise InputError(f"a record holds 1 to {MAX_RECORD_DEALS:,} finished deals, not {len(deals.moves):,}")
        if agents is not None and (len(agents) != rules.players or not all(isinstance(name, str) for name in agents)):
            raise InputError(f"agents must be a name for each of the {rules.players} seats, not {shown(agents)}")
        self._played, self.rules, self.agents = deals, rules, None if agents is None else tuple(agents)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if old := state.pop("_deals", None):  # release 1
            deals = [(start._row, bytes(moves)) for start, moves, _ in old]
            state["_played"] = PlayedDeals.of(deals, old[-1].end._row)
        vars(self).update(state)

    @property
    def scores(self) -> tuple[int, ...]:
        """After the last deal."""
        return game_on(self.rules, self._played.rows[-1]).scores

    @property
    def winners(self) -> tuple[int, ...]:
        """Empty if the match is unfinished."""
        return game_on(self.rules, self._played.rows[-1]).winners

    def deals(self) -> Iterator[tuple[Game, list[int]]]:
        """Each deal as a fresh game before its first move, and its actions."""
        starts = (game_on(self.rules, row.copy()) for row in self._played.rows[:-1])
        return zip(starts, map(list, self._played.moves), strict=True)

    def replay(self) -> Iterator[tuple[Game, int]]:
        """Each move as a copy of the game before it, and its action."""
        for game, moves in self.deals():
            for action in moves:
                yield game.clone(), action
                game.apply(action)

    def trajectory(self) -> Trajectory:
        """The match as arrays to learn from."""
        return replayed([(self._played, range(len(self._played.moves)))])[0]

    def to_dict(self) -> dict[str, Any]:
        """One line of a record file, before it is written as JSON."""
        from .record_format import as_data

        return as_data(self.rules, self._played, self.agents)

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """Check a record against the rules, move by move."""
        from .record_format import from_data

        record = cls.__new__(cls)
        record._keep(*from_data(data))
        return record


def deals_of(record: Record) -> PlayedDeals:
    """For this package's other folders, which read the rows and never change them."""
    return record._played
