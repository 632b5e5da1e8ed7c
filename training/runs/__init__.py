"""A run from start to end: its folder, checkpoints, figures and signals, and the loop that drives PPO."""
