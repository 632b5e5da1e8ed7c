"""Marjapussi at the table. This module is the game's `GameParts`; `table/game_parts.py` describes each name."""

from ..kernels.state import FALLBACK, GOAL
from .follow_page import follow_step, follow_table
from .follow_prompt import follow_at_prompt
from .scenes import hidden_piles, result_parts, scene_parts
from .terminal import narration, rules_help, turn_lines
from .words import CALL_NAMES, offer, speech, task

SCORE_MARKS = {"goal": GOAL, "fallback": FALLBACK}

__all__ = [
    "CALL_NAMES",
    "SCORE_MARKS",
    "follow_at_prompt",
    "follow_step",
    "follow_table",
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
