"""Marjapussi at the table. This module is the game's `GameParts`; `table/game_parts.py` describes each name."""

from marjapussi_env.table.marriage_words import offer, short_offer

from .lobby import LOBBY, variant_name
from .scenes import hidden_piles, result_parts, scene_parts
from .words import CALL_NAMES, cards_due, speech, task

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
