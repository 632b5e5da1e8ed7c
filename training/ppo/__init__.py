"""The algorithm and nothing else. `algorithm.py` is the top: it plays a batch, and then learns from it."""
