"""The shipped weights, installed as `marjapussi_env.models`."""
