"""A record as JSON data, in both directions. It is imported on first use, because pydantic is slow to import."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from ..engine import state as s
from ..engine.cards import ACTIONS, CARDS, DECKS
from ..engine.dealing import open_deal
from ..support.checks import InputError, shown
from ..support.validation import Strict, validated
from .game import Game
from .notation import action_id, action_text, actions_text, members
from .played import MAX_RECORD_DEALS, PlayedDeals, leading_ids, play_deal
from .refusals import refusal
from .rows import game_on, set_dealer, set_hands
from .rules import Rules

RECORD_VERSION = 1
_ACTION_TEXTS = [action_text(action) for action in range(ACTIONS)]
_CARD_SETS = {action_text(card): 1 << card for card in range(CARDS)}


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


def as_data(rules: Rules, deals: PlayedDeals, agents: Sequence[str] | None) -> dict[str, Any]:
    opening = game_on(rules, deals.rows[0])
    hands = deals.rows[:-1, s.HANDS : s.HANDS + rules.players].tolist()
    scores = deals.rows[1:, s.SCORES : s.SCORES + rules.sides].tolist()
    return {
        "version": RECORD_VERSION,
        "rules": dict(vars(rules)),
        **({} if agents is None else {"agents": list(agents)}),
        "scores": list(opening.scores),
        "carry": opening.carry,
        "dealer": opening.dealer,
        "club_ace_rule": opening.club_ace_rule,
        "deals": [
            {
                "hands": [actions_text(members(hand)) for hand in dealt],
                "moves": [_ACTION_TEXTS[action] for action in moves],
                "scores": after,
            }
            for dealt, moves, after in zip(hands, deals.moves, scores, strict=True)
        ],
        "winners": members(deals.rows[-1, s.WINNERS]),
    }


def from_data(data: object) -> tuple[Rules, PlayedDeals, list[str] | None]:
    """The rules, the deals played out under them, and the agents' names."""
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
    return game.rules, PlayedDeals.of(deals, game._row), match.agents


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


def _set_written_hands(game: Game, hands: list[Any]) -> bool:
    """Open the deal if the hands are sound and spelt as we write them. `set_hands` would take most of a read's time."""
    rules, row = game.rules, game._row
    try:
        cards = [hand.split() for hand in hands]
        sets = [sum(map(_CARD_SETS.__getitem__, each)) for each in cards]
    except (AttributeError, KeyError):
        return False
    dealt = sum(sets) & DECKS[rules.deck]  # a repeated card carries, and so lowers the count of bits
    if list(map(len, cards)) != [rules.hand_size] * rules.players or dealt.bit_count() != sum(map(len, cards)):
        return False
    row[s.HANDS : s.HANDS + rules.players], row[s.WIDOW] = sets, DECKS[rules.deck] ^ dealt
    open_deal(row)
    return True


def _play_deal(game: Game, deal: _Deal) -> tuple[s.Row, bytes]:
    """The row before the deal's first move, and its moves."""
    if game.winners:
        raise InputError("move 1: the match was won in the deal before (rule 6.5)")
    try:
        if not _set_written_hands(game, deal.hands):
            set_hands(game, deal.hands)
    except InputError as error:
        raise InputError(f"hands: {error}") from None
    start, moves = game._row.copy(), leading_ids(deal.moves)
    made, scored = play_deal(game, moves)
    if made < len(deal.moves):
        try:
            if scored:
                raise InputError(f"{shown(deal.moves[made])} comes after the deal's last card")
            raise refusal(game, action_id(deal.moves[made]))
        except InputError as error:
            raise InputError(f"move {made + 1}: {error}") from None
    if not scored:
        raise InputError(f"move {made + 1}: the moves stop before the deal's last card")
    if deal.scores is not None and tuple(deal.scores) != game.scores:
        raise InputError(f"scores: they are given as {shown(deal.scores)}, but the moves give {list(game.scores)}")
    return start, moves
