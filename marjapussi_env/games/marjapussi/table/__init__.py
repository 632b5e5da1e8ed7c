"""Marjapussi at the table. This module is the game's `GameParts`; `table/game_parts.py` describes each name."""

from ..kernels.state import FALLBACK, GOAL
from .scenes import hidden_piles, result_parts, scene_parts
from .terminal import narration, rules_help, turn_lines
from .words import CALL_NAMES, offer, speech, task

SCORE_MARKS = {"goal": GOAL, "fallback": FALLBACK}

__all__ = [
    "CALL_NAMES",
    "SCORE_MARKS",
    "hidden_piles",
    "narration",
    "offer",
    "result_parts",
    "rules_help",
    "scene_parts",
    "speech",
    "task",
    "turn_lines",
]
