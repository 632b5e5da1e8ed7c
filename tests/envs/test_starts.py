from itertools import islice

import gymnasium
import numpy as np
import pytest
from helpers import positions, random_actions

import marjapussi_env as mp

ID = "marjapussi/Marjapussi-v0"


def some_games(rules):
    return [game.clone() for game in islice(positions(rules, seed=1, deals=2), 2, None, 9)]


def test_the_aec_environment_plays_on_from_a_position(rules):
    env = mp.env(rules)
    for game in some_games(rules):
        env.reset(seed=1, options={"position": game.position()})
        assert env.agent_selection == f"player_{game.turn}"
        assert np.array_equal(env.last()[0]["observation"], game.view(game.turn).observation)
        for _ in range(60):
            env.step(action := game.legal_actions()[0])
            game.apply(action)
        assert env.game.position() == game.position()


def test_a_views_position_gets_its_hidden_cards_from_the_seed(rules):
    env, view, games = mp.env(rules), some_games(rules)[1].view(1), []
    for seed in (0, 0, 1):
        env.reset(seed=seed, options={"position": view.position()})
        assert env.game.view(1).position() == view.position()
        games.append(env.game.position())
    assert games[0] == games[1] != games[2]


def test_the_learner_takes_the_positions_seat_or_the_environments_or_the_seat_to_act(rules):
    game, env = some_games(rules)[1], gymnasium.make(ID, rules=rules, opponents="random")
    other = (game.turn + 1) % rules.players
    seen, info = env.reset(seed=0, options={"position": game.position()})
    assert info["seat"] == game.turn
    assert np.array_equal(seen["observation"], game.view(game.turn).observation)
    fixed = gymnasium.make(ID, rules=rules, opponents="random", seat=other)
    for each, text in ((env, game.view(other).position()), (fixed, game.position())):
        assert each.reset(options={"position": text})[1]["seat"] == each.game.turn == other
        assert each.game.view(other).moves[: len(game.moves)] == game.view(other).moves
    with pytest.raises(mp.InputError, match=f"the environment has seat={other}"):
        fixed.reset(options={"position": game.view(game.turn).position()})
    last = [each.clone() for each in positions(rules, seed=1)][-1]
    with pytest.raises(mp.InputError, match="has played its last card"):
        env.reset(options={"position": last.view(last.trick[0].seat).position()})


def test_each_game_of_a_vector_gets_its_own_hidden_cards():
    game, envs = some_games(mp.Rules())[1], gymnasium.make_vec(ID, 4, opponents="random")
    seen, _ = envs.reset(seed=0, options={"position": game.view(game.turn).position()})
    assert (seen["observation"] == game.view(game.turn).observation).all()
    assert len({envs.game(index).position() for index in range(4)}) == 4


def finished_match():
    *_, game = positions(mp.Rules(), seed=0, deals=1000)
    return game


@pytest.mark.parametrize("make", [mp.env, lambda **options: gymnasium.make(ID, opponents="random", **options)])
def test_a_position_that_does_not_fit_is_refused_and_changes_nothing(make):
    env = make(max_deals=1)
    env.reset(seed=0)
    before = env.game.position()
    for options, why in (
        ({"position": mp.Game(mp.Rules(deck=32)).position()}, "the position has .*deck=32"),
        ({"position": finished_match().position()}, "a finished match"),
        ({"position": some_games(mp.Rules())[-1].position()}, "in deal 2, and max_deals is 1"),
        ({"position": before, "scores": [1, 1]}, "has its own scores"),
        ({"position": mp.Game()}, "a position is a line of text"),
    ):
        with pytest.raises(mp.InputError, match=why):
            env.reset(seed=1, options=options)
        assert env.game.position() == before


def test_a_batch_plays_on_from_copies_of_games_and_goes_back_to_them(players):
    games = some_games(mp.Rules(players)) + some_games(mp.Rules(players, deck=28))
    batch, rng, starts = (
        mp.BatchEnv.from_games(games, seed=0),
        np.random.default_rng(0),
        [game.position() for game in games],
    )
    assert np.array_equal(batch.views().observation, [game.view(game.turn).observation for game in games])
    step = batch.reset()
    for _ in range(40):
        step = batch.step(actions := random_actions(step.action_mask, rng))
        for game, action in zip(games, actions, strict=True):
            game.apply(action)
    assert [batch.game(index).position() for index in range(len(games))] == [game.position() for game in games]
    batch.reset()
    assert [batch.game(index).position() for index in range(len(games))] == starts
    assert (mp.BatchEnv.from_games(games, seed=0, skip_forced=True).reset().action_mask.sum(axis=1) > 1).all()


def test_games_that_a_batch_cannot_play_are_refused():
    for games, why in (
        ([], "the number of games"),
        (mp.Game(), "games must be a list"),
        ([mp.Game(), mp.Game().view(0)], "game 1 must be a Game"),
        ([mp.Game(), finished_match()], "game 1 is a finished match"),
        ([mp.Game(), mp.Game(mp.Rules(3))], "the same number of players"),
    ):
        with pytest.raises(mp.InputError, match=why):
            mp.BatchEnv.from_games(games, seed=0)
