"""How Huutopussi and its variants are offered to a person."""

from ..kernels.state import GOAL
from ..rules import HuutopussiRules

LOBBY = {
    "tagline": f"Bid your way past {GOAL}",
    "blurb": "The same cards and marriages, with an auction and a contract to make.",
    "tables": {
        "4": {"label": "Four, Finnish", "rules": {"players": 4}},
        "3": {"label": "Three, Finnish", "rules": {"players": 3}},
        "german": {"label": "Four, German", "rules": {"players": 4, "style": "german"}},
    },
    "rules": {},
}


def variant_name(rules: HuutopussiRules) -> str:
    return f"{rules.style.capitalize()} style"
