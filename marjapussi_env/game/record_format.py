"""A record as JSON data, in both directions. It is imported on first use, because pydantic is slow to import."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

from pydantic import Field, create_model

from ..engine import state as s
from ..engine.cards import DECKS
from ..support.checks import InputError, shown, whole_number
from ..support.validation import Strict, validated
from .game import Game
from .notation import CARD_TEXTS, cards_text, members
from .played import MAX_RECORD_DEALS, PlayedDeals, leading_ids, play_deal
from .position import refusal
from .position_format import MAX_DEAL
from .rules import GameRules, rules_from
from .setup import deal_hands
from .spec import GameSpec

RECORD_VERSION = 1
_CARD_SETS = {text: 1 << card for card, text in enumerate(CARD_TEXTS)}


class _Deal(Strict):
    hands: list[Any]
    moves: list[Any]
    scores: list[int] | None = None


class _Match(Strict):
    version: int
    rules: dict[str, Any] = Field(default_factory=dict)
    agents: list[str] | None = None
    first_deal: int = 1
    scores: list[int] | None = None
    dealer: int
    deals: Annotated[list[_Deal], Field(min_length=1, max_length=MAX_RECORD_DEALS)]
    winners: list[int] | None = None
    evaluation: dict[str, Any] | None = None  # only an evaluation that resumes reads it


@cache
def _model_for(spec: GameSpec) -> type[_Match]:
    return create_model(f"{spec.title}Match", __base__=_Match, **spec.opening.RECORD_KEYS)


def as_data(rules: GameRules, deals: PlayedDeals, agents: Sequence[str] | None) -> dict[str, Any]:
    texts = rules.spec.notation.texts
    hands = deals.rows[:-1, s.HANDS : s.HANDS + rules.players].tolist()
    scores = deals.rows[1:, s.SCORES : s.SCORES + rules.sides].tolist()
    opening = Game.of_row(rules, deals.rows[0])
    return {
        "version": RECORD_VERSION,
        "rules": dict(vars(rules)),
        **({} if agents is None else {"agents": list(agents)}),
        **({"first_deal": opening.deal_number + 1} if opening.deal_number else {}),
        **rules.spec.opening.in_record(opening),
        "deals": [
            {
                "hands": [cards_text(members(hand)) for hand in dealt],
                "moves": [texts[action] for action in moves],
                "scores": after,
            }
            for dealt, moves, after in zip(hands, deals.moves, scores, strict=True)
        ],
        "winners": members(deals.rows[-1, s.WINNERS]),
    }


def from_data(data: object) -> tuple[GameRules, PlayedDeals, list[str] | None]:
    """The rules, the deals played out under them, and the agents' names."""
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > RECORD_VERSION:
        raise InputError(f"record version {shown(version)} is newer than this package reads; upgrade marjapussi-env")
    given = data.get("rules") if isinstance(data, dict) else None
    rules = rules_from(given if isinstance(given, dict) else {})
    match = validated(_model_for(rules.spec), data)
    if match.version < 1:
        raise InputError(f"there is no record version {shown(match.version)}; write {RECORD_VERSION}")
    game, deals = _opening(rules, match), []
    for number, deal in enumerate(match.deals, 1):
        try:
            deals.append(_play_deal(game, deal))
        except InputError as error:
            raise InputError(f"deal {number}, {error}") from None
    if match.winners is not None and sorted(match.winners) != list(game.winners):
        cut = "" if game.winners else "; are deals missing?"
        raise InputError(
            f"the winners are given as {shown(match.winners)}, but the moves give {list(game.winners)}{cut}"
        )
    return game.rules, PlayedDeals.of(deals, game.row), match.agents


def _opening(rules: GameRules, match: _Match) -> Game:
    if not 0 <= match.dealer < rules.players:
        raise InputError(f"dealer must be a seat from 0 to {rules.players - 1}, not {shown(match.dealer)}")
    own = {name: getattr(match, name) for name in rules.spec.opening.RECORD_KEYS}
    deal = whole_number("first_deal", match.first_deal, 1, MAX_DEAL) - 1
    return Game.of_row(rules, rules.spec.opening.of_record(rules, deal, match.scores, match.dealer, **own))


def _set_written_hands(game: Game, hands: list[Any]) -> bool:
    """Open the deal if the hands are valid and spelt as we write them, and say whether they were.

    This is a fast path: `deal_hands`, which takes every spelling, would double the time of a read.
    """
    rules, row = game.rules, game.row
    try:
        cards = [hand.split() for hand in hands]
        sets = [sum(map(_CARD_SETS.__getitem__, each)) for each in cards]
    except (AttributeError, KeyError):
        return False
    dealt = sum(sets) & DECKS[rules.deck]  # a repeated card carries, and so lowers the count of bits
    if list(map(len, cards)) != [rules.hand_size] * rules.players or dealt.bit_count() != sum(map(len, cards)):
        return False
    row[s.HANDS : s.HANDS + rules.players], row[s.WIDOW] = sets, DECKS[rules.deck] ^ dealt
    rules.spec.kernels.open_deal(row)
    return True


def _play_deal(game: Game, deal: _Deal) -> tuple[s.Row, bytes]:
    """Play one recorded deal in the game. Returns the row before its first move, and its moves."""
    if game.winners:
        raise InputError("move 1: the match was won in the deal before (rule 6.5)")
    try:
        if not _set_written_hands(game, deal.hands):
            deal_hands(game.rules, game.row, deal.hands)
    except InputError as error:
        raise InputError(f"hands: {error}") from None
    start, moves = game.row.copy(), leading_ids(game.spec.notation, deal.moves)
    made, scored = play_deal(game, moves)
    if made < len(deal.moves):
        try:
            if scored:
                raise InputError(f"{shown(deal.moves[made])} comes after the deal's last card")
            raise refusal(game, game.spec.notation.id(deal.moves[made]))
        except InputError as error:
            raise InputError(f"move {made + 1}: {error}") from None
    if not scored:
        raise InputError(f"move {made + 1}: the moves stop before the deal's last card")
    if deal.scores is not None and tuple(deal.scores) != game.scores:
        raise InputError(f"scores: they are given as {shown(deal.scores)}, but the moves give {list(game.scores)}")
    return start, moves
