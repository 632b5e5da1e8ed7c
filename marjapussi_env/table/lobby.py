"""What the page shows before there is a match: the games on offer, and the rules of a variant."""

from ..game.notation import RANK_NAMES, SUIT_NAMES
from ..game.rules import rules_from
from ..render.rulebook import rule_sections
from ..support.checks import InputError
from .game_parts import Data, parts_of
from .limits import MAX_UPLOAD
from .roster import Roster, table_kinds


def setup(roster: Roster, game: str | None) -> Data:
    """Each game's choices and agents, and the table that the lobby opens on."""
    games: Data = {}
    for kind in table_kinds():
        rules = kind.rules
        offer = games.setdefault(kind.game, {"title": rules.spec.title, **parts_of(rules).LOBBY, "agents": {}})
        offer["agents"][kind.players] = roster.names(rules)
    return {"games": games, "first": roster.first_table(game)._asdict(), "maxUpload": MAX_UPLOAD}


def rulebook(data: object) -> Data:
    """The Rules page of the variant that has these fields."""
    if not isinstance(data, dict):
        raise InputError("the request must be the fields of the rules")
    rules = rules_from(data)
    return {
        "title": rules.spec.title,
        "variant": f"{'Four' if rules.players == 4 else 'Three'} players. {parts_of(rules).variant_name(rules)}.",
        "ranks": RANK_NAMES[::-1][: rules.deck // len(SUIT_NAMES)],
        "sections": [section._asdict() for section in rule_sections(rules)],
    }
