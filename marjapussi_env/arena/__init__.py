"""Measuring agents: duplicate matches, intervals and ratings."""
