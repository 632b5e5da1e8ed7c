"""A record as JSON data, in both directions. It is imported on first use, because pydantic is slow to import."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from ..engine import state as s
from ..support.checks import InputError, shown
from ..support.validation import Strict, validated
from .game import Game
from .notation import action_id, action_text, actions_text
from .played import MAX_RECORD_DEALS, PlayedDeal, has_scored
from .rows import set_dealer, set_hands
from .rules import Rules

RECORD_VERSION = 1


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


def as_data(deals: Sequence[PlayedDeal], agents: Sequence[str] | None) -> dict[str, Any]:
    opening = deals[0].start
    written = [
        _Deal(
            hands=[actions_text(start.hand(seat)) for seat in range(opening.rules.players)],
            moves=[action_text(action) for action in moves],
            scores=list(end.scores),
        )
        for start, moves, end in deals
    ]
    return _Match(
        version=RECORD_VERSION,
        rules=asdict(opening.rules),
        agents=None if agents is None else list(agents),
        scores=list(opening.scores),
        carry=opening.carry,
        dealer=opening.dealer,
        club_ace_rule=opening.club_ace_rule,
        deals=written,
        winners=list(deals[-1].end.winners),
    ).model_dump(exclude_none=True)


def from_data(data: object) -> tuple[list[PlayedDeal], list[str] | None]:
    """The deals, played out under the rules, and the agents' names."""
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > RECORD_VERSION:
        raise InputError(f"record version {version} is newer than this package reads; upgrade marjapussi-env")
    match = validated(_Match, data)
    if match.version < 1:
        raise InputError(f"there is no record version {match.version}; write {RECORD_VERSION}")
    game, deals = _opening(match), []
    for number, deal in enumerate(match.deals, 1):
        try:
            deals.append(_play_deal(game, deal))
        except InputError as error:
            raise InputError(f"deal {number}, {error}") from None
    if match.winners is not None and sorted(match.winners) != list(game.winners):
        cut = "" if game.winners else "; are deals missing?"
        raise InputError(f"the winners are given as {match.winners}, but the moves give {list(game.winners)}{cut}")
    return deals, match.agents


def _opening(match: _Match) -> Game:
    game = Game(Rules(**match.rules), scores=match.scores, carry=match.carry)
    if not 0 <= match.dealer < game.rules.players:
        raise InputError(f"dealer must be a seat from 0 to {game.rules.players - 1}, not {shown(match.dealer)}")
    if match.club_ace_rule and any(game.scores):
        raise InputError("club_ace_rule needs all scores to be 0 (rule 2.2)")
    set_dealer(game, match.dealer)
    if match.club_ace_rule is not None:
        game._row[s.CLUB_ACE_RULE] = match.club_ace_rule
    return game


def _play_deal(game: Game, deal: _Deal) -> PlayedDeal:
    if game.winners:
        raise InputError("move 1: the match was won in the deal before (rule 6.5)")
    try:
        set_hands(game, deal.hands)
    except InputError as error:
        raise InputError(f"hands: {error}") from None
    start, moves = game.clone(), []
    for number, move in enumerate(deal.moves, 1):
        try:
            if has_scored(game, start):
                raise InputError(f"{shown(move)} comes after the deal's last card")
            moves.append(action_id(move))
            game.apply(moves[-1])
        except InputError as error:
            raise InputError(f"move {number}: {error}") from None
    if not has_scored(game, start):
        raise InputError(f"move {len(moves) + 1}: the moves stop before the deal's last card")
    if deal.scores is not None and tuple(deal.scores) != game.scores:
        raise InputError(f"scores: they are given as {shown(deal.scores)}, but the moves give {list(game.scores)}")
    return PlayedDeal(start, moves, game.clone())
