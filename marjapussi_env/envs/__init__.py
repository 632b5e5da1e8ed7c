"""Environments: one game behind PettingZoo's AEC interface, and many games a call."""
