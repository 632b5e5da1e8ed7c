"""How Marjapussi and its variants are offered to a person."""

from ..kernels.state import GOAL
from ..rules import Rules

_COUNTINGS = [("mattis", "Aces and tens"), ("points", "Card points"), ("simple", "Simple points")]
LOBBY = {
    "tagline": f"Land on exactly {GOAL}",
    "blurb": "A Finnish trick-taking game of aces, tens and marriages.",
    "tables": {
        "4": {"label": "Four, in pairs", "rules": {"players": 4}},
        "3": {"label": "Three, alone", "rules": {"players": 3}},
    },
    "rules": {
        "deck": {"label": "Deck", "usual": Rules.deck, "options": [(size, str(size)) for size in (36, 32, 28)]},
        "counting": {"label": "Best cards by", "usual": Rules.counting, "options": _COUNTINGS},
        "must_trump": {"label": "Must trump without the suit led", "usual": Rules.must_trump},
        "ace_spade_lead": {"label": "Open with an ace, or else a spade", "usual": Rules.ace_spade_lead},
    },
}


def variant_name(rules: Rules) -> str:
    names = {
        "deck": f"{rules.deck} cards",
        "counting": dict(_COUNTINGS)[rules.counting],
        "must_trump": "no duty to trump",
        "ace_spade_lead": "an ace or a spade opens",
    }
    unusual = [text for field, text in names.items() if getattr(rules, field) != getattr(Rules, field)]
    return ", ".join(unusual).capitalize() or "Standard rules"
