"""Train a three-player model. This takes the arguments of `marjapussi train`."""

from marjapussi_env.cli.train import train_script

if __name__ == "__main__":
    train_script(players=3)
