import random
import subprocess
import sys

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
    sides = mp.Rules(players).sides
    assert (result.status, f"{sides} matches, {2 * sides} deals" in result.out) == (0, True), result.err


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


HUUTOPUSSI = pytest.mark.parametrize("variant", [{}, {"players": 3}, {"style": "german"}], ids=["4p", "3p", "german"])


@HUUTOPUSSI
@pytest.mark.parametrize("params", [{}, {"episode": "match", "max_deals": 2, "forehand": 1}], ids=["default", "match"])
def test_random_sim_test_passes_for_huutopussi(variant, params):
    scores = " ".join(["-70000", "240", "0"][: mp.HuutopussiRules(**variant).sides])
    game = pyspiel.load_game("huutopussi", variant | params | ({"scores": scores} if params else {}))
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


@pytest.mark.parametrize("params", ["", "episode=match,max_deals=3,"])
def test_huutopussi_returns_the_points_of_one_deal_or_of_a_whole_match(params):
    *_, state = states(pyspiel.load_game(f"huutopussi({params}scores=-60 240)"), 0)
    assert state._game.deal_number == (3 if params else 1)
    gain = (lead(state._game.scores, 0) + 300) / 100
    assert state.returns() == pytest.approx([gain, -gain] * 2)


def test_a_huutopussi_match_can_pay_its_winners():
    state = pyspiel.load_game("huutopussi(episode=match,reward=win,scores=500 -500)").new_initial_state()
    while not state.is_terminal():
        state.apply_action(state.legal_actions()[0])
    assert state.returns() == [1, -1, 1, -1]


@HUUTOPUSSI
def test_huutopussi_is_resampled_at_every_move_and_hides_the_exchange(variant):
    rules, rng, changed, hidden = mp.HuutopussiRules(**variant), random.Random(0), 0, set()
    game = mp.Game(rules, seed=1, scores=[240, -60, 0][: rules.sides])
    while game.deal_number == 0:
        state = state_of(game)
        assert (state.current_player(), state.legal_actions()) == (game.turn, game.legal_actions())
        seat = len(game.moves) % rules.players
        assert np.array_equal(state.observation_tensor(seat), game.view(seat).observation)
        other = state.resample_from_infostate(seat, rng.random)
        assert other.information_state_string(seat) == state.information_state_string(seat)
        assert other.information_state_tensor(seat) == state.information_state_tensor(seat)
        changed += other.history() != state.history()
        if "??" in state.information_state_string(seat):
            hidden.add((seat - game.declarer) % rules.players)
        game.apply(rng.choice(game.legal_actions()))
    assert changed > 25
    assert hidden == ({1, 3} if rules.players == 4 else {1, 2})


@HUUTOPUSSI
def test_the_ismcts_bot_plays_every_phase_of_huutopussi(variant):
    rules = mp.HuutopussiRules(**variant)
    game, bot, phases = mp.Game(rules), ismcts(rules, 0, simulations=2), set()
    while game.deal_number == 0:
        phases.add(game.phase)
        game.apply(bot.act(game.view(game.turn)))
    assert {"bid", "raise", "follow", "return" if rules.players == 4 else "discard"} <= phases


def test_a_process_that_imports_it_exits_cleanly():
    subprocess.run([sys.executable, "-c", "import marjapussi_env.integrations.openspiel"], check=True)


def test_bad_input_is_refused():
    for params, message in (
        ({"scores": "8,x"}, "scores must be"),
        ({"players": 5}, "players must be"),
        ({"reward": "chance"}, "reward must be"),
    ):
        with pytest.raises(mp.InputError, match=message):
            pyspiel.load_game("marjapussi", params)
    state = pyspiel.load_game("marjapussi(forehand=0)").new_initial_state()
    state.apply_action(3)
    with pytest.raises(mp.IllegalActionError, match="not an outcome"):
        state.apply_action(3)
    assert state.history() == [3]


def test_the_page_runs():
    run_framework_example("openspiel")
