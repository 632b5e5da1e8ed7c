import copy
import pickle
import random
import warnings

import numpy as np
import pettingzoo
import pytest
import torch
from helpers import field, same, step_randomly
from pettingzoo.test import api_test, render_test, seed_test

import marjapussi_env as mp

OPTIONS = [{}, {"episode": "deal", "history": True}, {"reward": "points", "max_deals": 2, "on_illegal": "forfeit"}]


def started(seed=1, setup=None, **options):
    env = mp.env(**options)
    env.reset(seed=seed, options=setup)
    return env


def run_episode(env, seed=0):
    """Each agent's total reward, by `last()` and by `rewards`."""
    rng, by_last, by_dict = random.Random(seed), dict.fromkeys(env.agents, 0.0), dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        by_last[agent] += env.last()[1]
        step_randomly(env, rng)
        for each, reward in env.rewards.items():
            by_dict[each] += reward
    assert by_last == by_dict
    return list(by_last.values())


def to_the_end(env, seed=0):
    rng = random.Random(seed)
    while not (any(env.terminations.values()) or any(env.truncations.values())):
        step_randomly(env, rng)
    return env


def illegal_action(env):
    return int(np.flatnonzero(env.last()[0]["action_mask"] == 0)[0])


@pytest.mark.filterwarnings("ignore:.*(Observation is not a NumPy array|probably should be|all zeros)")
@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_pettingzoo_conformance(players, options):
    api_test(mp.env(players=players, **options), num_cycles=1000)
    seed_test(lambda: mp.env(players=players, **options))


def test_rendering(players, capsys):
    render_test(lambda **mode: mp.env(players=players, **mode))
    assert "Deal 1, dealt by seat" in capsys.readouterr().out
    env = started(players=players, render_mode="ansi")
    assert all(mp.action_text(card) in env.render() for card in env.game.hand(0))
    assert capsys.readouterr().out == ""


def test_registration():
    env = pettingzoo.make("aec", "marjapussi/marjapussi-v0", players=3)
    assert env.possible_agents == ["player_0", "player_1", "player_2"]


def test_settings_survive_a_reset(players):
    env = mp.env(players=players, deck=28, counting="simple", reward="points", max_deals=1)
    for _ in range(2):
        env.reset(seed=1)
        assert env.unwrapped.game.rules == mp.Rules(players, 28, "simple")
        assert any(run_episode(env))


def test_a_seed_gives_the_match_of_a_game_with_that_seed(rules):
    env, game, rng = started(7, rules=rules, history=True), mp.Game(rules, 7), random.Random(0)
    while not game.winners:
        for seat, agent in enumerate(env.agents):
            view = game.view(seat)
            expected = {"observation": view.observation, "action_mask": view.action_mask, "history": view.history}
            assert same(env.observe(agent), expected)
        assert env.agent_selection == f"player_{game.turn}"
        game.apply(step_randomly(env, rng))
    assert all(env.terminations.values())


def test_envs_are_independent_of_each_other_and_of_global_seeds(players):
    def trace(env, disturb):
        rng, seen = random.Random(0), []
        for _ in range(600):
            disturb()
            if not env.agents:
                env.reset()
            seen.append(env.last()[0]["observation"].tobytes())
            step_randomly(env, rng)
        return seen

    other = started(2, players=players, episode="deal")

    def disturb():
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        step_randomly(other, random) if other.agents else other.reset()

    alone = trace(started(players=players, max_deals=3), lambda: None)
    assert trace(started(players=players, max_deals=3), disturb) == alone
    assert trace(started(2, players=players, max_deals=3), lambda: None) != alone


@pytest.mark.parametrize("episode", ["match", "deal"])
def test_reset_continues_the_stream(players, episode):
    def hands(seed):
        env = started(seed, players=players, episode=episode)
        return [tuple(env.game.hand(0))] + [env.reset() or tuple(env.game.hand(0)) for _ in range(9)]

    assert hands(1) == hands(1)
    assert len({*hands(1), *hands(2)}) == 20
    assert hands(None) != hands(None)


def test_the_win_reward_is_the_sides_share(rules):
    shared = 0
    for seed in range(60):
        env = started(seed, {"scores": [11] * rules.sides}, rules=rules)
        rewards, winners = run_episode(env, seed), env.game.winners
        shares = [(seat % rules.sides in winners) / len(winners) for seat in range(rules.players)]
        assert rewards == pytest.approx([(rules.sides * share - 1) / (rules.sides - 1) for share in shares])
        shared += len(winners) > 1
    assert shared


def test_every_seat_gets_the_points_of_a_deal_that_another_ends(rules):
    env = started(rules=rules, episode="deal")
    for number in range(30):
        before = np.array(env.game.scores)
        rewards = run_episode(env, number)
        change = env.game.scores - before
        expected = [own - (change.sum() - own) / (rules.sides - 1) for own in change]
        assert rewards == [expected[seat % rules.sides] for seat in range(rules.players)]
        env.reset()


def test_deal_episodes_go_on_with_the_match(players):
    env = started(players=players, episode="deal")
    while not to_the_end(env).game.winners:
        scores, number = env.game.scores, env.game.deal_number
        assert not any(env.observe(agent)["action_mask"].any() for agent in env.agents)
        env.reset()
        assert (env.game.scores, env.game.deal_number, env.game.moves) == (scores, number, [])
    env.reset()
    assert (sum(env.game.scores), env.game.deal_number) == (0, 0)
    for restart in ({"seed": 3}, {"options": {"carry": 1}}):
        to_the_end(env).reset(**restart)
        assert env.game.deal_number == 0


@pytest.mark.parametrize("ace_spade_lead", [False, True])
def test_after_a_truncation_each_seat_has_the_moves_that_it_would_have_on_turn(players, ace_spade_lead):
    env = to_the_end(started(players=players, ace_spade_lead=ace_spade_lead, max_deals=1))
    hands = [env.game.hand(seat) for seat in range(players)]
    for seat, agent in enumerate(env.agents):
        on_turn = mp.Game(env.rules, hands=hands, forehand=seat).legal_actions()
        assert np.flatnonzero(env.observe(agent)["action_mask"]).tolist() == on_turn


def test_truncation_pays_no_win_reward(players):
    env = to_the_end(started(players=players, max_deals=2))
    assert (env.game.deal_number, set(env.truncations.values()), set(env.terminations.values())) == (2, {True}, {False})
    assert set(env.rewards.values()) == {0}
    env = started(players=players, max_deals=1, episode="deal")
    assert set(to_the_end(env).truncations.values()) == set(env.terminations.values()) == {True}
    env.reset()
    assert env.game.deal_number == 0


def test_start_scores_are_drawn_and_can_be_changed():
    env = started(start_scores=[[1, 2], [10, 11]])
    assert {env.reset() or env.game.scores for _ in range(30)} == {(1, 2), (10, 11)}
    with pytest.raises(mp.InputError, match=r"start_scores\[1\]"):
        env.start_scores = [[5, 5], [12, 0]]
    assert env.start_scores == [[1, 2], [10, 11]]
    env.start_scores = np.array([[5, 5]])
    env.reset()
    assert env.game.scores == (5, 5)
    env.reset(options={"scores": [8, 10]})
    assert env.game.scores == (8, 10)


def test_unknown_reset_options_are_ignored_and_near_misses_warn():
    env = mp.env()
    with warnings.catch_warnings(action="error"):
        env.reset(options={"options": 1, 5: 2})
    with pytest.warns(UserWarning, match="did you mean 'scores'"):
        env.reset(options={"score": [1, 1]})
    assert env.game.scores == (0, 0)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_in_any_phase_goes_on_alike_and_alone(players, duplicate):
    def future(env):
        rng, seen = random.Random(1), []
        for _ in range(60):
            if not env.agents:
                env.reset()
            seen.append((env.agent_selection, env.last()[0]["observation"].tobytes(), env.last()[1:]))
            step_randomly(env, rng)
        return seen

    env, rng, phases = (
        started(players=players, episode="deal", start_scores=[[9, 9, 9][: 6 - players]]),
        random.Random(0),
        set(),
    )
    duplicate(mp.env()).reset()
    while len(phases) < (7 if players == 4 else 5):
        if not env.agents:
            env.reset()
        if env.game.phase not in phases:
            phases.add(env.game.phase)
            moves, twin = env.game.moves, duplicate(env)
            expected = future(twin)
            assert env.game.moves == moves
            assert future(env) == expected
        else:
            step_randomly(env, rng)


def test_hidden_cards_reach_only_the_state(rules):
    game = mp.Game(rules, seed=4, forehand=0)
    worlds = [game, game.view(0).sample(0)]
    setups = [{"hands": [world.hand(seat) for seat in range(rules.players)], "forehand": 0} for world in worlds]
    first, second = (started(seed, setup, rules=rules, history=True) for seed, setup in enumerate(setups))
    assert same(first.observe("player_0"), second.observe("player_0"))
    assert first.infos == second.infos == {agent: {} for agent in first.agents}
    assert not np.array_equal(first.state(), second.state())


def test_state_is_the_movers_observation_and_the_hidden_cards(rules):
    env, rng = started(rules=rules), random.Random(0)
    for _ in range(50):
        state, game = env.state(), env.game
        assert env.state_space.contains(state)
        assert np.array_equal(state[: mp.state_layout()["other_hands"].start], env.last()[0]["observation"])
        others = [
            game.hand((game.turn + place) % rules.players) if place < rules.players else [] for place in (1, 2, 3)
        ]
        assert [np.flatnonzero(hand).tolist() for hand in field(state, "other_hands").reshape(3, 36)] == others
        assert np.flatnonzero(field(state, "widow")).tolist() == (game.widow if game.taker is None else [])
        assert np.flatnonzero(field(state, "all_discards")).tolist() == game.discards
        step_randomly(env, rng)


def test_observations_belong_to_the_caller(players):
    env, rng = started(players=players, history=True), random.Random(0)
    stored = env.last()[0]
    original = copy.deepcopy(stored)
    for array in env.last()[0].values():
        array[:] = 9
    assert same(env.last()[0], original)
    for _ in range(10):
        step_randomly(env, rng)
    assert same(stored, original)


@pytest.mark.parametrize("kind", [int, np.int32, np.int64, np.uint8, np.array, torch.tensor, mp.action_text])
def test_actions_arrive_in_many_forms(kind):
    env = started()
    action = env.game.legal_actions()[0]
    env.step(kind(action))
    assert env.game.moves[0].action == action


def test_a_bad_action_raises_changes_nothing_and_play_goes_on(players):
    env = started(players=players)
    before = pickle.dumps(env.game)
    for action in (illegal_action(env), -1, np.int64(-1), np.int64(64), 2**64, 1.5, None):
        with pytest.raises(mp.IllegalActionError):
            env.step(action)
        assert pickle.dumps(env.game) == before
    assert run_episode(env) == run_episode(started(players=players))


@pytest.mark.parametrize(
    ("options", "scores", "offender", "others"),
    [
        ({"players": 4}, [3, 5], -1, 1),
        ({"players": 3}, [3, 5, 5], -0.5, 0.25),
        ({"players": 4, "episode": "deal"}, [3, 5], -10, 10),
        ({"players": 3, "reward": "points"}, [3, 5, 5], -10, 5),
    ],
)
def test_forfeit(options, scores, offender, others):
    env = started(1, {"scores": scores, "forehand": 0}, on_illegal="forfeit", **options)
    with pytest.raises(mp.IllegalActionError):
        env.step(None)
    env.step(illegal_action(env))
    assert (env.rewards["player_0"], env.rewards["player_1"], all(env.terminations.values())) == (
        offender,
        others,
        True,
    )
    assert (env.game.moves, env.game.last_deal) == ([], None)
    env.reset()
    assert sum(env.game.scores) == 0


def test_calls_out_of_order():
    env = mp.env(max_deals=1)
    for call in (lambda: env.step(0), env.last, env.state, env.agent_iter, lambda: env.observe("player_0")):
        with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
            call()
    env.reset()
    with pytest.raises(mp.InputError, match=r"can only step\(None\)"):
        to_the_end(env).step(0)
    for _ in range(4):
        env.step(None)
    with pytest.raises(RuntimeError, match="episode is over"):
        env.step(None)


def test_a_refused_reset_changes_nothing():
    env, twin = started(), started()
    for bad in (
        {"seed": -1},
        {"seed": 5, "options": {"scores": [12, 0]}},
        {"options": {"forehand": 9}},
        {"options": 3},
    ):
        with pytest.raises(mp.InputError):
            env.reset(**bad)
    assert same(env.last()[0], twin.last()[0])
    env.reset(), twin.reset()
    assert same(env.last()[0], twin.last()[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"player": 3}, "did you mean 'players'"),
        ({"max_deal": 3}, "did you mean 'max_deals'"),
        ({"episode": "trick"}, "episode must be"),
        ({"episode": "deal", "reward": "win"}, "needs episode='match'"),
        ({"reward": 1.5}, "reward must be"),
        ({"max_deals": 0}, "max_deals must be"),
        ({"start_scores": []}, "start_scores must have"),
        ({"start_scores": [3, 4]}, "must be a list"),
        ({"on_illegal": "random"}, "on_illegal must be"),
        ({"render_mode": "svg"}, "render_mode must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(mp.InputError, match=message):
        mp.env(**options)


def test_an_unknown_agent():
    with pytest.raises(mp.InputError, match="unknown agent 'player_3'"):
        started(players=3).observe("player_3")
