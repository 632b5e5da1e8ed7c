"""A run from start to end: all that surrounds PPO.

`launch.py` is the top. It resolves the request into a `Plan` (`plan.py`), from which every rank builds a `Trainer`
(`trainer.py`). Only then is the folder written (`folder.py`), and `loop.py` trains until the budget is spent.
"""
