"""What the docs promise of the interface, where no example shows it."""

import gymnasium

import marjapussi_env as mp


def test_the_one_seat_options_stay():
    options = {"opponents": "random", "partner": "heuristic", "seat": 1, "skip_forced": True, "episode": "match"}
    options |= {"reward": "points", "max_deals": 3, "start_scores": [[8, 9]], "history": True, "deck": 32}
    options |= {"on_illegal": "forfeit", "render_mode": "ansi", "render_seat": 1}
    env = gymnasium.make("marjapussi/Marjapussi-v0", **options).unwrapped
    assert "history" in env.reset(seed=0)[0]
    assert (env.seat, env.game.scores, env.rules.deck) == (1, (8, 9), 32)


def test_tuples_unpack_as_before():
    game = mp.Game()
    while game.last_deal is None or not game.moves:
        game.apply(game.legal_actions()[0])
    assert game.moves[0]._fields == ("seat", "action")
    assert game.last_deal._fields == (
        "scores_before",
        "points",
        "scores",
        "trumps",
        "last_trick",
        "cards",
        "carry",
        "porvoo",
    )


def test_errors_are_caught_as_before():
    assert issubclass(mp.InputError, ValueError)
    assert issubclass(mp.IllegalActionError, mp.InputError)
    assert issubclass(mp.RecordError, mp.InputError)
