"""Marjapussi's torch modules: the built-in networks, and the parts of a learner that depend on the game."""

from ..kernels.insight_layout import HIDDEN_SIZE, PILES
from .insight import InsightNetwork, InsightTrunk
from .match_equity import MatchEquity
from .observation import ObservationNetwork

__all__ = ["FACTORIES", "HIDDEN_SIZE", "PILES", "InsightTrunk", "MatchEquity"]

FACTORIES = {"insight": InsightNetwork, "observation": ObservationNetwork}
