"""Huutopussi at the table. This module is the game's `GameParts`; `table/game_parts.py` describes each name."""

from .accounts import result_parts
from .lobby import LOBBY, variant_name
from .scenes import hidden_piles, scene_parts
from .words import CALL_NAMES, cards_due, offer, short_offer, speech, task

__all__ = [
    "CALL_NAMES",
    "LOBBY",
    "cards_due",
    "hidden_piles",
    "offer",
    "result_parts",
    "scene_parts",
    "short_offer",
    "speech",
    "task",
    "variant_name",
]
