"""Marjapussi at the table. This module is the game's `GameParts`; `table/game_parts.py` describes each name."""

from ...engine.state import FALLBACK, GOAL
from ...game.refusals import reason
from .follow_page import follow_step, follow_table
from .follow_prompt import follow_at_prompt
from .scenes import hidden_piles, result_parts, scene_parts
from .terminal import narration, rules_help, turn_lines
from .words import CALL_NAMES, offer, speech, task

NAME = "Marjapussi"
SCORE_MARKS = {"goal": GOAL, "fallback": FALLBACK}

__all__ = [
    "CALL_NAMES",
    "NAME",
    "SCORE_MARKS",
    "follow_at_prompt",
    "follow_step",
    "follow_table",
    "hidden_piles",
    "narration",
    "offer",
    "reason",
    "result_parts",
    "rules_help",
    "scene_parts",
    "speech",
    "task",
    "turn_lines",
]
