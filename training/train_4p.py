"""Train a four-player model. This takes the arguments of `marjapussi train`."""

from marjapussi_env.cli.train import train_script

if __name__ == "__main__":
    train_script(players=4)
