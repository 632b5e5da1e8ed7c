"""TOML presets, installed as `marjapussi_training.configs`."""
