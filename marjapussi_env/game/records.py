"""A match as a record: every hand and every move, so that it replays without the shuffler."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ..engine import state as s
from ..engine.dealing import open_deal
from ..engine.rewards import reward
from .checks import InputError, shown
from .game import Game, ViewBatch
from .notation import action_id, action_text, actions_text
from .rules import Rules
from .setup import place_hands
from .validation import Strict, validated

RECORD_VERSION = 1
MAX_RECORD_DEALS = 10_000


class _Deal(Strict):
    hands: list[Any]
    moves: list[Any]
    scores: list[int] | None = None


class _Match(Strict):
    version: int
    rules: dict[str, Any] = Field(default_factory=dict)
    agents: list[str] | None = None
    scores: list[int] | None = None
    carry: int = 0
    dealer: int
    club_ace_rule: bool | None = None
    deals: Annotated[list[_Deal], Field(min_length=1, max_length=MAX_RECORD_DEALS)]
    winners: list[int] | None = None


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

    def __init__(self, opening: Game, actions: Iterable[int | str], agents: Sequence[str] | None = None) -> None:
        """`actions` are the moves from `opening`, a game at the start of a deal. An unfinished deal is left out."""
        if not isinstance(opening, Game) or opening.moves:
            raise InputError("a record starts from a Game at the start of a deal; clone it before the first move")
        self._start(opening.rules, agents)
        game, start, moves = opening.clone(), opening.clone(), []
        for action in actions:
            game.apply(action)
            moves.append(action_id(action))
            if _has_scored(game, start):
                self._deals.append((start, moves, game.clone()))
                start, moves = game.clone(), []
        if not 1 <= len(self._deals) <= MAX_RECORD_DEALS:
            raise InputError(f"a record holds 1 to {MAX_RECORD_DEALS:,} finished deals, not {len(self._deals):,}")

    def _start(self, rules: Rules, agents: Sequence[str] | None) -> None:
        if agents is not None and (len(agents) != rules.players or not all(isinstance(name, str) for name in agents)):
            raise InputError(f"agents must be a name for each of the {rules.players} seats, not {shown(agents)}")
        self.rules, self.agents = rules, None if agents is None else tuple(agents)
        self._deals: list[tuple[Game, list[int], Game]] = []  # the game before each deal, its moves, and the game after

    @property
    def scores(self) -> tuple[int, ...]:
        """After the last deal."""
        return self._deals[-1][2].scores

    @property
    def winners(self) -> tuple[int, ...]:
        """Empty if the match is unfinished."""
        return self._deals[-1][2].winners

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
        games, actions = zip(*self.replay(), strict=True)
        rows = np.stack([game._row for game in games])
        seats = rows[:, s.TURN].copy()
        deal = np.repeat(np.arange(len(self._deals)), [len(moves) for _, moves, _ in self._deals])
        table, ends = range(self.rules.players), [end._row for _, _, end in self._deals]
        points = np.array([[reward(end, seat, True) for seat in table] for end in ends], np.float32)
        win = np.array([reward(ends[-1], seat, False) for seat in table], np.float32)
        views = ViewBatch._of_games(rows, seats)
        return Trajectory(
            views.observation, views.action_mask, np.array(actions), views.seat, deal, points[deal, seats], win[seats]
        )

    def to_dict(self) -> dict[str, Any]:
        """One line of a record file, before it is written as JSON."""
        opening = self._deals[0][0]
        deals = [
            _Deal(
                hands=[actions_text(start.hand(seat)) for seat in range(self.rules.players)],
                moves=[action_text(action) for action in moves],
                scores=list(end.scores),
            )
            for start, moves, end in self._deals
        ]
        return _Match(
            version=RECORD_VERSION,
            rules=asdict(self.rules),
            agents=None if self.agents is None else list(self.agents),
            scores=list(opening.scores),
            carry=opening.carry,
            dealer=opening.dealer,
            club_ace_rule=opening.club_ace_rule,
            deals=deals,
            winners=list(self.winners),
        ).model_dump(exclude_none=True)

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """Check a record against the rules, move by move."""
        version = data.get("version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > RECORD_VERSION:
            raise InputError(f"record version {version} is newer than this package reads; upgrade marjapussi-env")
        match = validated(_Match, data)
        if match.version != RECORD_VERSION:
            raise InputError(f"there is no record version {match.version}; write {RECORD_VERSION}")
        record, game = cls.__new__(cls), _opening(match)
        record._start(game.rules, match.agents)
        for number, deal in enumerate(match.deals, 1):
            try:
                record._deals.append(_play_deal(game, deal))
            except InputError as error:
                raise InputError(f"deal {number}, {error}") from None
        if match.winners is not None and sorted(match.winners) != list(game.winners):
            cut = "" if game.winners else "; are deals missing?"
            raise InputError(f"the winners are given as {match.winners}, but the moves give {list(game.winners)}{cut}")
        return record


def _has_scored(game: Game, start: Game) -> bool:
    return game.deal_number != start.deal_number or bool(game._row[s.WINNERS])


def _opening(match: _Match) -> Game:
    game = Game(Rules(**match.rules), scores=match.scores, carry=match.carry)
    if not 0 <= match.dealer < game.rules.players:
        raise InputError(f"dealer must be a seat from 0 to {game.rules.players - 1}, not {shown(match.dealer)}")
    if match.club_ace_rule and any(game.scores):
        raise InputError("club_ace_rule needs all scores to be 0 (rule 2.2)")
    game._row[s.DEALER] = match.dealer
    if match.club_ace_rule is not None:
        game._row[s.CLUB_ACE_RULE] = match.club_ace_rule
    return game


def _play_deal(game: Game, deal: _Deal) -> tuple[Game, list[int], Game]:
    if game.winners:
        raise InputError("move 1: the match was won in the deal before (rule 6.5)")
    try:
        place_hands(game.rules, game._row, deal.hands)
    except InputError as error:
        raise InputError(f"hands: {error}") from None
    open_deal(game._row)
    start, moves = game.clone(), []
    for number, move in enumerate(deal.moves, 1):
        try:
            if _has_scored(game, start):
                raise InputError(f"{shown(move)} comes after the deal's last card")
            moves.append(action_id(move))
            game.apply(moves[-1])
        except InputError as error:
            raise InputError(f"move {number}: {error}") from None
    if not _has_scored(game, start):
        raise InputError(f"move {len(moves) + 1}: the moves stop before the deal's last card")
    if deal.scores is not None and tuple(deal.scores) != game.scores:
        raise InputError(f"scores: they are given as {shown(deal.scores)}, but the moves give {list(game.scores)}")
    return start, moves, game.clone()
