"""Huutopussi's built-in networks."""

from .insight import InsightNetwork

FACTORIES = {"insight": InsightNetwork}
