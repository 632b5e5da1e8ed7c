"""The engine's messages, reworded for a person at the table, who knows seats by name and rules by no number."""

import re

from ..game.rules import GameRules
from ..render.table_words import seat_names

_AFTER_YOU = {"has": "have", "holds": "hold", "lacks": "lack", "does": "do"}


def without_rule_numbers(message: str) -> str:
    """A message without its references, such as "(rule 4.3)"."""
    return re.sub(r" \(rules? \d[^)]*\)", "", message)


def in_table_words(message: str, rules: GameRules, person: int) -> str:
    """A message without rule numbers, and with the seats named as the seat `person` knows them."""
    names = {str(seat): name.replace("You", "you") for seat, name in enumerate(seat_names(rules, person))}
    text = re.sub(r"seats (\d) and (\d)", r"seat \1 and seat \2", without_rule_numbers(message))
    text = text.replace(f"seat {person}'s", "your")
    for verb, after_you in _AFTER_YOU.items():
        text = text.replace(f"seat {person} {verb} ", f"you {after_you} ")
    return re.sub(r"seat (\d)\b", lambda found: names.get(found[1], found[0]), text)
