"""Marjapussi's torch modules: the built-in networks, and the parts of a learner that depend on the game."""

from .insight import InsightNetwork
from .match_equity import MatchEquity
from .observation import ObservationNetwork

__all__ = ["FACTORIES", "MatchEquity"]

FACTORIES = {"insight": InsightNetwork, "observation": ObservationNetwork}
