import random

import numpy as np
import pyspiel
import pytest
from framework_page import run_framework_example
from helpers import lead, positions
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import evaluate_bots, mcts, outcome_sampling_mccfr, tabular_qlearner
from open_spiel.python.bots.uniform_random import UniformRandomBot

import marjapussi_env as mp
from marjapussi_env.integrations.openspiel import BotAgent, ismcts, state_of


def states(game, seed):
    state, rng = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        yield state
        state.apply_action(rng.choice(state.legal_actions()))
    yield state


@pytest.mark.parametrize(
    "params", [{"max_deals": 3}, {"deck": 28, "scores_at": 10}, {"episode": "deal", "forehand": 1, "must_trump": False}]
)
def test_random_sim_test_passes(players, params):
    params = dict(params, players=players)
    if "scores_at" in params:  # a whole match, but a short one
        params["scores"] = f"{params.pop('scores_at')} " * mp.Rules(players).sides
    game = pyspiel.load_game("marjapussi", params)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def test_a_match_ends_at_twelve_and_pays_the_winners(rules):
    *_, state = states(pyspiel.load_game(f"marjapussi(players={rules.players})"), 0)
    winners = [side for side, score in enumerate(state._game.scores) if score == 12]
    assert len(winners) == 1
    assert state.returns() == [
        1 if seat % rules.sides in winners else -1 / (rules.sides - 1) for seat in range(rules.players)
    ]


def test_a_state_follows_the_game_that_it_was_made_from(rules):
    for game in positions(rules, 1, deals=2):
        state, seat = state_of(game), game.turn
        assert (state.current_player(), state.legal_actions()) == (seat, game.legal_actions())
        assert np.array_equal(state.observation_tensor(seat), game.view(seat).observation)
    last = game.clone()
    state = state_of(last)
    while not state.is_terminal():
        last.apply(action := state.legal_actions()[0])
        state.apply_action(action)
    result = last.last_deal
    assert state.returns()[0] == lead(result.scores, 0) - lead(result.scores_before, 0)


def test_resampling_keeps_what_the_seat_knows_and_nothing_else(players):
    game, changed, recalled = pyspiel.load_game("marjapussi", {"players": players, "max_deals": 2}), 0, set()
    for number, state in enumerate(states(game, 2)):
        if not state.is_player_node():
            continue
        seat = number % players
        other = state.resample_from_infostate(seat, pyspiel.UniformProbabilitySampler(number, 0.0, 1.0))
        assert other.information_state_string(seat) == state.information_state_string(seat)
        assert other.information_state_tensor(seat) == state.information_state_tensor(seat)
        histories = [each.resample_from_infostate(seat, lambda: 0.5).history() for each in (state, other)]
        assert histories[0] == histories[1]
        left = (seat + 1) % players
        changed += other.information_state_string(left) != state.information_state_string(left)
        recalled.add(state.information_state_string(0).count("\n"))
    assert changed > 40
    assert recalled == {1, 2}  # the second deal's strings hold the first


def test_the_ismcts_bot_plays_in_the_arena(players, marjapussi):
    spec = "marjapussi_env.integrations.openspiel:ismcts,simulations=3"
    result = marjapussi("eval", spec, "random", "--players", players, "--matches", 1, "--max-deals", 2)
    assert (result.status, " won " in result.out) == (0, True), result.err


def test_the_ismcts_bot_is_seeded():
    def moves(seed):
        bot = ismcts(mp.Rules(), seed, simulations=3)
        return [bot.act(mp.Game(seed=deal, forehand=0).view(0)) for deal in range(8)]

    assert moves(0) == moves(0) != moves(1)


def test_the_ismcts_bot_declares_a_marriage_that_it_needs():
    hands = ["AC KH QH AH 10H JH 9H", "10C KC QC JC 9C 8C 8H", "AD 10D KD QD JD 9D 8D", "AS 10S KS QS JS 9S 8S"]
    game = mp.Game(mp.Rules(deck=28), hands=hands, forehand=0)
    for card in ("AC", "8C", "8D", "8S"):
        game.apply(card)
    assert ismcts(game.rules, 0, simulations=60).act(game.view(0)) == mp.action_id("marry H")


def test_openspiels_rl_environment_plays_it():
    env = rl_environment.Environment("marjapussi", episode="deal")
    step = env.reset()
    while not step.last():
        step = env.step([step.observations["legal_actions"][step.current_player()][0]])
    assert step.rewards[0] == step.rewards[2] == -step.rewards[1]


def test_openspiels_bots_and_sampling_learners_play_it():
    game, rng = pyspiel.load_game("marjapussi(episode=deal,deck=28)"), np.random.RandomState(0)
    bots = [UniformRandomBot(seat, rng) for seat in range(4)]
    assert sum(evaluate_bots.evaluate_bots(game.new_initial_state(), bots, rng)) == 0
    view = mp.Game(forehand=0).view(0)
    searcher = BotAgent(lambda game: mcts.MCTSBot(game, 2, 3, mcts.RandomRolloutEvaluator(1, rng)))
    assert searcher.act(view) in view.legal_actions()
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    solver.iteration()
    assert len(solver._infostates) > 100
    env, learners = rl_environment.Environment(game), [tabular_qlearner.QLearner(seat, 47) for seat in range(4)]
    step = env.reset()
    while not step.last():
        step = env.step([learners[step.current_player()].step(step).action])
    assert all(learner.loss is not None for learner in learners)


def test_bad_input_is_refused():
    for params, message in (({"scores": "8,x"}, "scores must be"), ({"players": 5}, "players must be")):
        with pytest.raises(mp.InputError, match=message):
            pyspiel.load_game("marjapussi", params)
    state = pyspiel.load_game("marjapussi(forehand=0)").new_initial_state()
    state.apply_action(3)
    with pytest.raises(mp.IllegalActionError, match="not an outcome"):
        state.apply_action(3)
    assert state.history() == [3]


def test_the_page_runs():
    run_framework_example("openspiel")
