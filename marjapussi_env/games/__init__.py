"""A folder for each game. Shared code reaches them only through their `GameSpec`s; see `game/spec.py`."""
