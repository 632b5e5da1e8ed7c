"""Following a game of Marjapussi that is played with real cards. `table/following.py` describes each name."""

from .page import page_step, page_table
from .prompt import follow_at_prompt

__all__ = ["follow_at_prompt", "page_step", "page_table"]
