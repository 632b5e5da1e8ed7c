"""What Huutopussi asks of the environments beyond every game's contract: its ids, rewards, debts and forfeits."""

import warnings

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from helpers import lead, random_actions
from pettingzoo.test import api_test, render_test, seed_test

import marjapussi_env as mp

ID = "marjapussi/Huutopussi-v0"
FINNISH, THREE, GERMAN = mp.HuutopussiRules(), mp.HuutopussiRules(3), mp.HuutopussiRules(4, "german")
PASS = mp.action_id("pass", FINNISH)
WORST_DEAL = -12.6  # the side loses 840, and each other side gains 420


@pytest.fixture(params=[FINNISH, THREE, GERMAN], ids=["4p", "3p", "german"])
def rules(request):
    return request.param


def debts(rules):
    return [[-(10**11), -70_000, -5][: rules.sides], [-60, 240, 0][: rules.sides]]


def leads(rules, scores):
    return np.array([lead(scores, seat % rules.sides) / 100 for seat in range(rules.players)])


def aec_returns(env, choose):
    totals = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        env.step(None if terminated or truncated else choose(seen["action_mask"]))
    return list(totals.values())


def seat_return(env, choose, **reset):
    (seen, _), total, ends = env.reset(**reset), 0.0, (False, False)
    while not any(ends):
        seen, reward, *ends, _ = env.step(choose(seen["action_mask"]))
        total += reward
    return total, seen, ends


def at_random(seed=0):
    rng = np.random.default_rng(seed)
    return lambda mask: rng.choice(np.flatnonzero(mask))


def contracts(deals):
    return deals.declared * np.where(deals.made, deals.contract, -1)[:, None]


def test_the_ids_and_keywords_choose_the_game():
    assert pettingzoo.make("aec", "marjapussi/huutopussi-v0", players=3).unwrapped.rules == THREE
    assert mp.env(game="huutopussi", style="german").rules == mp.env(rules=GERMAN).rules == GERMAN
    assert gymnasium.make_vec(ID, 2, style="german").rules == GERMAN
    stored = gymnasium.make(ID, rules=THREE).spec.to_json()
    assert gymnasium.make(EnvSpec.from_json(stored)).rules == THREE


@pytest.mark.filterwarnings("ignore:.*(Observation is not a NumPy array|probably should be|all zeros)")
@pytest.mark.parametrize("options", [{"max_deals": 2}, {"episode": "deal", "history": True}], ids=["match", "deal"])
def test_pettingzoos_checks_pass_deep_in_debt(rules, options):
    api_test(mp.env(rules, start_scores=debts(rules)[:1], **options), num_cycles=100)
    seed_test(lambda: mp.env(rules, start_scores=debts(rules), **options), num_cycles=50)


@pytest.mark.parametrize("options", [{}, {"episode": "deal", "history": True, "skip_forced": True}], ids=str)
def test_gymnasiums_check_passes_without_a_warning(rules, options):
    with warnings.catch_warnings(action="error"):
        for scores in (None, debts(rules)[:1]):
            env = gymnasium.make(ID, rules=rules, on_illegal="forfeit", start_scores=scores, **options)
            check_env(env, skip_render_check=True)


def test_every_render_mode_works_in_debt_and_after_a_forfeit(rules, capsys):
    env = mp.env(rules, start_scores=[[-70_000] * rules.sides], on_illegal="forfeit", render_mode="human")
    env.reset(seed=0)
    env.step(0)
    assert "70" in capsys.readouterr().out
    envs = gymnasium.make_vec(ID, 1, rules=rules, on_illegal="forfeit", render_mode="rgb_array", render_seat=1)
    envs.reset(seed=0)
    assert envs.step([mp.action_id("yes")])[2].all()
    assert envs.render()[0].shape[2] == 3


def test_pettingzoos_render_check_passes():
    render_test(lambda **mode: mp.env(THREE, **mode))


def test_by_default_random_play_is_paid_points_and_truncated(rules):
    batch, rng = mp.BatchEnv(rules, 1, seed=0, skip_forced=True), np.random.default_rng(0)
    step, total, deals = batch.reset(), np.zeros(rules.players), 0
    while not (step.terminated | step.truncated).any():
        step = batch.step(random_actions(step.action_mask, rng))
        total, deals = total + step.rewards[0], deals + step.deal_ended[0]
    assert (deals, step.terminated[0], step.scores.max() < -10_000) == (200, False, True)
    assert total == pytest.approx(leads(rules, step.scores[0]), abs=1e-3)
    assert mp.env(rules).state_space.contains(step.final.state()[0].astype(np.float32))


def test_a_truncation_leaves_every_seat_the_mask_of_an_opening_bid(rules):
    env, scores = mp.env(rules, max_deals=1), [-2000, 0, 0][: rules.sides]  # the Finnish style bars the first side
    env.reset(seed=0, options={"scores": scores})
    opening = mp.Game(rules, forehand=0).view(0).action_mask
    while not env.truncations["player_0"]:
        env.step(env.game.legal_actions()[0])
    assert all(np.array_equal(env.observe(agent)["action_mask"], opening) for agent in env.agents)

    batch = mp.BatchEnv(rules, 1, seed=0, max_deals=1, start_scores=[scores])
    step = batch.reset()
    while not step.truncated[0]:
        step = batch.step(step.action_mask.argmax(axis=1))
    assert all(np.array_equal(step.final.views(seat).action_mask[0], opening) for seat in range(rules.players))


@pytest.mark.parametrize("skip_forced", [False, True])
def test_a_truncated_learner_ends_on_a_decision_even_if_it_is_barred(rules, skip_forced):
    options = {"seat": 0, "max_deals": 1, "skip_forced": skip_forced, "start_scores": [[-2000, 0, 0][: rules.sides]]}
    env = gymnasium.make(ID, rules=rules, **options)
    for seed in range(4):
        _, seen, ends = seat_return(env, at_random(seed), seed=seed)
        assert (ends, env.game.turn, env.game.deal_number) == ([False, True], 0, 1)
        assert np.flatnonzero(seen["action_mask"]).tolist() == env.game.legal_actions() != []


@pytest.mark.parametrize("reward", ["win", "points", contracts], ids=["win", "points", "function"])
def test_a_table_and_one_seat_are_paid_for_a_whole_match(rules, reward):
    start, agent, deals = [-60, 240, 0][: rules.sides], mp.load_agent("heuristic", rules), {}

    def choose(_):
        deals[env.game.deal_number] = env.game.last_deal
        return agent.act(env.game.view(env.game.turn))

    def due(seat):
        side, game = seat % rules.sides, env.game
        if reward == "win":
            return 1 if side in game.winners else -1 / (rules.sides - 1)
        if reward == "points":
            return leads(rules, game.scores)[seat] - leads(rules, start)[seat]
        declared = [deal for deal in (*deals.values(), game.last_deal) if deal and deal.contract]
        assert declared
        return sum(deal.contract if deal.made else -1 for deal in declared if deal.declarer % rules.sides == side)

    env = mp.env(rules, reward=reward)
    env.reset(seed=3, options={"scores": start})
    assert aec_returns(env, choose) == pytest.approx([due(seat) for seat in range(rules.players)])
    for seat in (0, 1):
        deals.clear()
        env = gymnasium.make(ID, rules=rules, reward=reward, seat=seat, skip_forced=True)
        total, seen, ends = seat_return(env, choose, seed=3, options={"scores": start})
        assert (total, ends, seen["action_mask"].any()) == (pytest.approx(due(seat)), [True, False], False)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_environment_keeps_to_its_space_and_pays_each_deal(rules, mode):
    options = {"episode": "deal", "history": True, "start_scores": debts(rules), "autoreset_mode": mode}
    envs, rng, paid = gymnasium.make_vec(ID, 8, rules=rules, opponents="random", **options), np.random.default_rng(0), 0
    seen, infos = envs.reset(seed=0)
    for _ in range(40):
        seats = infos["seat"]
        seen, rewards, terminated, _, infos = envs.step(random_actions(seen["action_mask"], rng))
        assert seen in envs.observation_space
        assert not rewards[~terminated].any()
        for index in np.flatnonzero(terminated):
            deal, seat = envs.game(index).last_deal, seats[index]
            assert rewards[index] == pytest.approx(leads(rules, np.subtract(deal.scores, deal.scores_before))[seat])
            paid += 1
    assert paid >= 8


def test_a_partner_plays_apart_from_the_opponents():
    class Passes:
        def __init__(self):
            self.seats = set()

        def act(self, view):
            self.seats.add(view.seat)
            return view.legal_actions()[0]

    partner, opponents = Passes(), Passes()
    env = gymnasium.make(ID, seat=1, partner=partner, opponents=opponents, episode="deal")
    seat_return(env, lambda mask: np.flatnonzero(mask)[-1], seed=0)
    assert (partner.seats, opponents.seats) == ({3}, {0, 2})
    assert (env.game.last_deal.declarer, env.game.last_deal.contract) == (1, 420)


@pytest.mark.parametrize(
    ("options", "due"),
    [
        ({"episode": "deal"}, WORST_DEAL),
        ({"max_deals": 5}, 4 * WORST_DEAL),
        ({}, 199 * WORST_DEAL),
        ({"reward": "win"}, None),
        ({"reward": lambda deals: -7.0 * deals.forfeited}, -7),
    ],
    ids=["deal", "short", "default", "win", "function"],
)
def test_a_forfeit_in_the_second_deal_pays_the_worst_that_was_left(rules, options, due):
    game = mp.Game(rules, seed=0)
    while game.deal_number == 0:
        game.apply(game.legal_actions()[0])
    due, setup = due or -1 / (rules.sides - 1), {"position": game.position()}
    table, env = mp.env(rules, on_illegal="forfeit", **options), gymnasium.make(ID, rules=rules, **options)
    table.reset(options=setup)
    table.step(0)
    assert (table.rewards[f"player_{game.turn}"], all(table.terminations.values())) == (pytest.approx(due), True)

    env.reset(options=setup)
    with pytest.raises(mp.IllegalActionError, match="Legal: pass"):
        env.step(0)
    envs = gymnasium.make_vec(ID, 2, rules=rules, on_illegal="forfeit", **options)
    envs.reset(options=setup)
    _, rewards, terminated, _, _ = envs.step([PASS, 0])
    assert (rewards.tolist(), terminated.tolist()) == ([0, pytest.approx(due)], [False, True])


def test_even_a_reckless_learner_gains_nothing_by_forfeiting(rules):
    env = gymnasium.make(ID, rules=rules, on_illegal="forfeit", max_deals=10, start_scores=[[-2000] * rules.sides])
    played, _, _ = seat_return(env, lambda mask: np.flatnonzero(mask)[-1], seed=0)
    forfeited, _, _ = seat_return(env, np.argmin, seed=0)
    assert forfeited < played < WORST_DEAL


def test_an_episode_starts_from_any_move_of_a_deal(rules):
    game, agent, games = mp.Game(rules, seed=1, scores=debts(rules)[1]), mp.load_agent("heuristic", rules), []
    table, env = mp.env(rules), gymnasium.make(ID, rules=rules)
    while game.deal_number == 0:
        view = game.view(game.turn)
        table.reset(options={"position": game.position()})
        assert np.array_equal(table.last()[0]["observation"], view.observation)
        assert np.array_equal(env.reset(options={"position": view.position()})[0]["observation"], view.observation)
        games.append(game.clone())
        game.apply(agent.act(view))
    assert {"bid", "raise", "follow"} <= {each.phase for each in games}
    step = mp.BatchEnv.from_games(games, history=True).reset()
    assert np.array_equal(step.history, [each.view(each.turn).history for each in games])


def test_mixed_styles_and_threads_play_as_each_style_alone():
    mixed = mp.BatchEnv([FINNISH, GERMAN] * 512, seed=0, threads=2, episode="deal")
    alone = [mp.BatchEnv(rules, 1024, seed=0, episode="deal") for rules in (FINNISH, GERMAN)]
    rng, steps, deals = np.random.default_rng(0), [each.reset() for each in (mixed, *alone)], 0
    for _ in range(70):
        actions = [random_actions(step.action_mask, rng) for step in steps[1:]]
        both = np.where(np.arange(1024) % 2, actions[1], actions[0])
        steps = [each.step(moves) for each, moves in zip((mixed, *alone), (both, *actions), strict=True)]
        for style, step in enumerate(steps[1:]):
            assert np.array_equal(steps[0].observation[style::2], step.observation[style::2])
            assert np.array_equal(steps[0].rewards[style::2], step.rewards[style::2])
        deals += len(steps[0].deals)
    mixed.close()
    assert deals > 512


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: mp.env(FINNISH, episode="deal", reward="win"), "use 'points' or 'chance'$"),
        (lambda: mp.env(FINNISH, reward="score"), "must be 'win', 'points', 'chance', a function"),
        (lambda: mp.env(FINNISH, start_scores=[[505, 0]]), "would have ended the match"),
        (lambda: mp.env(FINNISH, deck=28), "rule of Marjapussi"),
        (lambda: mp.env(style="german"), "--game huutopussi"),
        (lambda: gymnasium.make(ID, rules=mp.Rules()), "the rules are Marjapussi's"),
        (lambda: gymnasium.make(ID, opponents="pretrained-v2"), "Huutopussi has no model"),
        (lambda: mp.BatchEnv([mp.Rules(), FINNISH]), "one game, not Marjapussi and Huutopussi"),
        (lambda: mp.BatchEnv.from_games([mp.Game(FINNISH), mp.Game()]), "one game, not Huutopussi and Marjapussi"),
        (lambda: mp.env().reset(options={"position": mp.Game(FINNISH).position()}), "--game huutopussi"),
    ],
)
def test_what_does_not_fit_the_game_is_refused(make, message):
    with pytest.raises(mp.InputError, match=message):
        make()
