"""Marjapussi's actions as text."""

from marjapussi_env.game.notation import MARRIAGE_TALK, Notation

NOTATION = Notation(MARRIAGE_TALK, "marry H, ask whole, ask half H, yes or no")
