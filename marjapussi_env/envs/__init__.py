"""Environments: PettingZoo's AEC interface, batches of games, and Gymnasium's single and vector interfaces."""
