"""A match as a record: every hand and every move, so that it replays without the shuffler."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Self

from ..support.checks import InputError, shown
from .game import Game
from .pickles import layout_of, loaded_rows
from .played import MAX_RECORD_DEALS, PlayedDeals, leading_ids, play_deal
from .position import refusal
from .rules import GameRules
from .trajectories import Trajectory, replayed


class PlayedDeal(NamedTuple):
    """A deal as the oldest stored pickles of a `Record` hold it."""

    start: Game
    moves: list[int]
    end: Game


class Record:
    """The finished deals of a match. A record is always legal: it is made by playing it."""

    rules: GameRules
    agents: tuple[str, ...] | None  # a name for each seat
    played: PlayedDeals  # for this package, which never changes it

    def __init__(self, opening: Game, actions: Iterable[int | str], agents: Sequence[str] | None = None) -> None:
        """`actions` are the moves from `opening`, a game at the start of a deal. An unfinished deal is left out."""
        if not isinstance(opening, Game) or opening.moves:
            raise InputError("a record starts from a Game at the start of a deal; clone it before the first move")
        game, notation, most = opening.clone(), opening.spec.notation, opening.spec.max_moves
        given = list(islice(actions, (MAX_RECORD_DEALS + 1) * most))  # more than a record holds
        moves, deals, first, scored = leading_ids(notation, given), [], 0, True
        while scored:
            start = game.row.copy()
            made, scored = play_deal(game, moves[first : first + most])
            if scored:
                deals.append((start, moves[first : first + made]))
            first += made
        if first < len(given):
            raise refusal(game, notation.id(given[first]))
        self._keep(game.rules, PlayedDeals.of(deals, start), agents)

    def _keep(self, rules: GameRules, deals: PlayedDeals, agents: Sequence[str] | None) -> None:
        if not 1 <= len(deals.moves) <= MAX_RECORD_DEALS:
            raise InputError(f"a record holds 1 to {MAX_RECORD_DEALS:,} finished deals, not {len(deals.moves):,}")
        if agents is not None and (len(agents) != rules.players or not all(isinstance(name, str) for name in agents)):
            raise InputError(f"agents must be a name for each of the {rules.players} seats, not {shown(agents)}")
        self.played, self.rules, self.agents = deals, rules, None if agents is None else tuple(agents)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "played"}
        return {**state, "_played": tuple(self.played), "layout": layout_of(self.rules.spec)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: value for name, value in state.items() if name not in ("_deals", "_played", "layout")})
        if deals := state.get("_deals"):
            self.played = PlayedDeals.of([(start.row, bytes(moves)) for start, moves, _ in deals], deals[-1].end.row)
        else:
            rows, moves = state["_played"]
            self.played = PlayedDeals(loaded_rows(self.rules.spec, rows, state), moves)

    @property
    def scores(self) -> tuple[int, ...]:
        """The scores after the last deal."""
        return Game.of_row(self.rules, self.played.rows[-1]).scores

    @property
    def winners(self) -> tuple[int, ...]:
        """The sides that won. Empty if the match is unfinished."""
        return Game.of_row(self.rules, self.played.rows[-1]).winners

    def deals(self) -> Iterator[tuple[Game, list[int]]]:
        """Each deal as a fresh game before its first move, and its actions."""
        starts = (Game.of_row(self.rules, row.copy()) for row in self.played.rows[:-1])
        return zip(starts, map(list, self.played.moves), strict=True)

    def replay(self) -> Iterator[tuple[Game, int]]:
        """Each move as a copy of the game before it, and its action."""
        for game, moves in self.deals():
            for action in moves:
                yield game.clone(), action
                game.apply(action)

    def trajectory(self) -> Trajectory:
        """The match as arrays to learn from."""
        return replayed(self.rules.spec, [(self.played, range(len(self.played.moves)))])[0]

    def to_dict(self) -> dict[str, Any]:
        """One line of a record file, before it is written as JSON."""
        from .record_format import as_data

        return as_data(self.rules, self.played, self.agents)

    def __repr__(self) -> str:
        deals = len(self.played.moves)
        return f"<Record: deals {deals}, scores {self.scores}, winners {self.winners}, agents {self.agents}>"

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """Check a record against the rules, move by move."""
        from .record_format import from_data

        record = cls.__new__(cls)
        cls._keep(record, *from_data(data))
        return record
