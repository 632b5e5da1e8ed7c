"""PPO self-play, without files or processes. Start with `algorithm.py`, which plays a batch and learns from it."""
