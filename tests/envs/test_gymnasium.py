import copy
import pickle
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from helpers import field, lead, random_actions, same

import marjapussi_env as mp

ID = "marjapussi/Marjapussi-v0"


def make(**options):
    return gymnasium.make(ID, **{"opponents": "random", **options})


def make_vec(games=8, **options):
    return gymnasium.make_vec(ID, games, **{"opponents": "random", **options})


class Lowest:
    """Plays its lowest action, and notes the seats that it was asked for."""

    def __init__(self):
        self.seats = set()

    def act(self, view):
        self.seats.add(view.seat)
        return view.legal_actions()[0]


def play_episode(env, rng, **reset):
    observation, _ = env.reset(**reset)
    rewards, ends = [], (False, False)
    while not any(ends):
        observation, reward, *ends, _ = env.step(rng.choice(np.flatnonzero(observation["action_mask"])))
        rewards.append(reward)
    return rewards, observation, ends


@pytest.mark.parametrize("options", [{}, {"episode": "deal", "history": True, "skip_forced": True}])
def test_check_env_passes_without_a_warning(players, options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(ID, players=players, on_illegal="forfeit", **options))


def test_the_mask_comes_in_every_form(players):
    env = make(players=players)
    observation, info = env.reset(seed=0)
    legal = env.game.legal_actions()
    wrapped = gymnasium.wrappers.RecordEpisodeStatistics(env)
    for mask in (observation["action_mask"], info["action_mask"], wrapped.get_wrapper_attr("action_masks")()):
        assert np.flatnonzero(mask).tolist() == legal
    assert env.action_masks().dtype == bool
    assert env.game.turn == env.seat == info["seat"]
    assert np.array_equal(observation["observation"], env.game.view(env.seat).observation)
    assert np.array_equal(env.state()[:799], observation["observation"])


@pytest.mark.parametrize("skip_forced", [False, True])
@pytest.mark.parametrize(("episode", "reward"), [("match", "win"), ("match", "points"), ("deal", "points")])
def test_every_seat_gets_all_its_rewards(rules, episode, reward, skip_forced):
    rng = np.random.default_rng(0)
    for seat in range(rules.players):
        env, side = (
            make(rules=rules, seat=seat, episode=episode, reward=reward, skip_forced=skip_forced),
            seat % rules.sides,
        )
        for seed in range(4):
            rewards, last, ends = play_episode(env, rng, seed=seed)
            game = env.game
            share = (side in game.winners) / max(len(game.winners), 1)
            due = lead(game.scores, side) if reward == "points" else (rules.sides * share - 1) / (rules.sides - 1)
            assert sum(rewards) == pytest.approx(due)
            assert ends == [True, False]
            assert not last["action_mask"].any()


def test_the_learner_moves_in_every_episode_even_if_all_its_moves_are_forced():
    envs = make_vec(512, deck=28, episode="deal", skip_forced=True, autoreset_mode="SameStep")
    observations, _ = envs.reset(seed=0)
    rng, fresh, forced_first = np.random.default_rng(0), np.ones(512, bool), 0
    for _ in range(20):
        choices = observations["action_mask"].sum(axis=1)
        assert (choices[~fresh] > 1).all()
        assert (field(observations["observation"], "hand")[fresh].sum(axis=1) == 7).all()
        forced_first += (choices[fresh] == 1).sum()
        observations, _, fresh, _, _ = envs.step(random_actions(observations["action_mask"], rng))
    assert forced_first > 0


def test_a_random_seat_takes_every_place_and_lasts_a_match(players):
    env, rng, seats = make(players=players, episode="deal"), np.random.default_rng(0), set()
    for seed in range(20):
        play_episode(env, rng, seed=seed)
        seats.add(seat := env.seat)
        assert env.reset()[1]["seat"] == seat
        assert env.game.deal_number == 1
    assert seats == set(range(players))


def test_partner_and_opponents_are_chosen_apart_and_swapped_between_episodes():
    first, partner, second = Lowest(), Lowest(), Lowest()
    env, rng = make(seat=1, opponents=first, partner=partner, episode="deal"), np.random.default_rng(0)
    observation, _ = env.reset(seed=0)
    env.set_opponents(second)
    while observation["action_mask"].any():
        observation, *_ = env.step(observation["action_mask"].argmax())
    assert (first.seats, partner.seats, second.seats) == ({0, 2}, {3}, set())
    play_episode(env, rng)
    assert second.seats == {0, 2}
    env.set_partner(None)
    play_episode(env, rng)
    assert second.seats == {0, 2, 3}


def test_agents_that_were_swapped_out_or_whose_match_is_over_are_let_go(own_agents):
    envs, rng = make_vec(4, opponents="own_agents:Picker", max_deals=1), np.random.default_rng(0)
    observations, _ = envs.reset(seed=0)
    for step in range(120):
        if step < 40:
            envs.set_opponents("own_agents:Picker")
        observations, *_ = envs.step(random_actions(observations["action_mask"], rng))
    (seated,) = envs._games.opponents._agents.values()
    (runner,) = seated.runner._members
    assert len(runner._instances) <= 4 * 3
    finished = [
        agent for agent in sys.modules["own_agents"].made if agent.seen and agent not in runner._instances.values()
    ]
    assert len(finished) > 60
    for agent in finished:  # each served one seat in one match, and was asked for every card
        assert len({view.seat for view in agent.seen}) == 1
        assert {len(view.hand) for view in agent.seen} == set(range(1, 10))


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_and_a_reseeded_environment_play_alike(players, copied):
    env, other = make(players=players), make(players=players)
    play_episode(other, np.random.default_rng(1), seed=9)
    (observation, _), _ = env.reset(seed=3), other.reset(seed=3)
    twin = copied(env)
    for _ in range(25):
        action = observation["action_mask"].argmax()
        observation = env.step(action)[0]
        assert same(observation, twin.step(action)[0])
        assert same(observation, other.step(action)[0])


def test_set_ups_start_scores_and_truncation():
    env, rng = make(players=3, start_scores=[[1, 2, 3]], max_deals=1), np.random.default_rng(0)
    rewards, _, ends = play_episode(env, rng, seed=0)
    held = env.game
    assert (held.last_deal.scores_before, ends, sum(rewards)) == ((1, 2, 3), [False, True], 0)
    env.reset(options={"scores": [8, 10, 3], "forehand": 2})
    assert (env.game.scores, env.game.forehand, held.deal_number) == ((8, 10, 3), 2, 1)
    env.start_scores = [[5, 5, 5]]
    env.reset(options={"carry": 2})
    assert (env.game.scores, env.game.carry) == ((5, 5, 5), 2)


@pytest.mark.parametrize("skip_forced", [False, True])
def test_a_truncated_episode_ends_on_the_learners_next_decision(players, skip_forced):
    options = {"players": players, "opponents": "random", "max_deals": 1, "skip_forced": skip_forced}
    envs, rng = gymnasium.make_vec(ID, 32, **options), np.random.default_rng(0)
    observations, truncations = envs.reset(seed=0)[0], 0
    for _ in range(30):
        observations, _, _, truncated, infos = envs.step(random_actions(observations["action_mask"], rng))
        for index in np.flatnonzero(truncated):
            game, truncations = envs.unwrapped.game(index), truncations + 1
            assert (game.deal_number, game.turn, game.tricks) == (1, infos["seat"][index], [])
            assert np.flatnonzero(observations["action_mask"][index]).tolist() == game.legal_actions()
    assert truncations >= 32


@pytest.mark.parametrize("make_one", [gymnasium.make, gymnasium.make_vec])
def test_an_environment_comes_back_from_its_spec_as_json(make_one):
    rules = mp.Rules(players=3, deck=32)
    assert make_one(EnvSpec.from_json(make_one(ID, rules=rules).spec.to_json())).unwrapped.rules == rules


def test_bad_input_changes_nothing(players):
    env = make(players=players)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    observation, _ = env.reset(seed=0)
    twin = copy.deepcopy(env)
    for action in (observation["action_mask"].argmin(), -1, 47, 1.5, None):
        with pytest.raises(mp.IllegalActionError):
            env.step(action)
    for call in (
        lambda: env.reset(seed=-1),
        lambda: env.reset(options={"scores": [12]}),
        lambda: env.set_opponents("x"),
    ):
        with pytest.raises(mp.InputError):
            call()
    action = observation["action_mask"].argmax()
    assert same(env.step(action)[0], twin.step(action)[0])
    assert same(env.reset()[0], twin.reset()[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"oponents": "random"}, "did you mean 'opponents'"),
        ({"seat": 4}, "seat must be"),
        ({"players": 3, "partner": "random"}, "no partner"),
        ({"opponents": "heuristc"}, "did you mean 'heuristic'"),
    ],
)
def test_bad_options_are_named(options, message):
    for build in (make, make_vec):
        with pytest.raises(mp.InputError, match=message):
            build(**options)


def test_a_forfeit_loses_the_match_and_a_step_after_it_is_refused(rules):
    env = make(rules=rules, on_illegal="forfeit")
    observation, _ = env.reset(seed=0)
    assert env.step(observation["action_mask"].argmin())[1:4] == (-1 / (rules.sides - 1), True, False)
    with pytest.raises(RuntimeError, match="is over"):
        env.step(0)


def test_an_agent_that_fails_is_named_and_a_reset_mends_the_environment(own_agents):
    env = make(opponents="own_agents:Cheats")
    with pytest.raises(mp.AgentError, match="own_agents:Cheats in match 1"):
        play_episode(env, np.random.default_rng(0), seed=0)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    env.set_opponents("random")
    assert play_episode(env, np.random.default_rng(0))[2] == [True, False]


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(("episode", "limit"), [("match", None), ("deal", -1), ("match", 25), ("deal", 9)])
def test_the_native_vector_env_equals_gymnasiums_own(players, mode, episode, limit):
    """Slot 0 of a batch has the matches of a single environment with the same seed."""
    options = {"players": players, "episode": episode, "opponents": Lowest(), "max_deals": 3, "history": True}
    options["max_episode_steps"] = limit
    native = gymnasium.make_vec(ID, 3, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(ID, 1, "sync", {"autoreset_mode": mode}, **options)
    assert native.metadata["autoreset_mode"] == mode

    def check(ours, other):
        if isinstance(other, dict):
            assert other.keys() <= ours.keys()
            for key in other:
                check(ours[key], other[key])
        elif other.dtype == object:
            assert same(ours[0], other[0])
        else:
            assert ours.dtype == other.dtype
            assert np.array_equal(ours[0], other[0])

    rng, ends = np.random.default_rng(0), 0
    results, expected = native.reset(seed=5), theirs.reset(seed=5)
    for _ in range(120):
        for ours, other in zip(results, expected, strict=True):
            check(ours, other)
        assert results[0] in native.observation_space
        actions = random_actions(results[0]["action_mask"], rng)
        results, expected = native.step(actions), theirs.step(actions[:1])
        done = results[2] | results[3]
        ends += done[0]
        if mode == AutoresetMode.DISABLED and done.any():
            check(results[1], expected[1])
            results = native.reset(options={"reset_mask": done})
            expected = theirs.reset(options={"reset_mask": done[:1]}) if done[0] else (expected[0], expected[4])
    assert ends >= 3


def test_a_list_of_seeds_gives_each_game_a_single_environments_deals():
    native, theirs = (
        make_vec(3, vectorization_mode=mode, opponents=Lowest()) for mode in ("vector_entry_point", "sync")
    )
    for seed, mask in (([5, 1, 5], [1, 1, 1]), ([None] * 3, [1, 1, 1]), ([7, 8, 9], [0, 1, 0])):
        assert same(*(envs.reset(seed=seed, options={"reset_mask": np.bool_(mask)})[0] for envs in (native, theirs)))
    for seed, message in (([1, 2], "must have 3 entries"), ([1, 2, -3], "seed must be"), ([1, [2], 3], "seed must be")):
        with pytest.raises(mp.InputError, match=message):
            native.reset(seed=seed)
    with pytest.raises(mp.InputError, match="max_episode_steps must be"):
        make_vec(max_episode_steps=0)


def test_a_vector_env_refuses_bad_actions_before_any_game_moves():
    envs = make_vec(4)
    before, _ = envs.reset(seed=0)
    good = before["action_mask"].argmax(axis=1)
    for bad, message in (
        ([*good[:3], before["action_mask"][3].argmin()], "game 3: "),
        (good[:3], "shape"),
        (good / 1, "integers"),
    ):
        with pytest.raises(mp.InputError, match=message):
            envs.step(bad)
    with pytest.raises(mp.InputError, match="reset_mask"):
        envs.reset(options={"reset_mask": [0, 1]})
    assert np.array_equal(envs.state()[:, :799], before["observation"])


def test_vector_wrappers_count_the_episodes(players):
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(make_vec(32, players=players, episode="deal"), 1000)
    observations, _ = envs.reset(seed=0)
    rng, paid = np.random.default_rng(0), 0
    for _ in range(40):
        observations, rewards, *_ = envs.step(random_actions(observations["action_mask"], rng))
        paid += abs(rewards).sum()
    assert sum(map(abs, envs.return_queue)) == paid > 0
    assert min(envs.length_queue) >= 9


def test_rendering(players):
    env, envs = make(players=players, seat=0, render_mode="ansi", render_seat=0), make_vec(2, render_mode="rgb_array")
    env.reset(seed=0), envs.reset(seed=0)
    assert env.render().count(" cards") == players - 1
    assert [frame.ndim for frame in envs.render()] == [3, 3]


@pytest.mark.parametrize(
    ("extra", "package"),
    [
        ("sb3", "sb3_contrib"),
        ("rllib", "ray"),
        ("tianshou", "tianshou"),
        ("torchrl", "tensordict"),
        ("openspiel", "pyspiel"),
    ],
)
def test_a_missing_framework_names_its_extra(extra, package, monkeypatch, marjapussi):
    for name in [name for name in sys.modules if name.startswith((package, f"marjapussi_env.integrations.{extra}"))]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ImportError, match=rf'pip install "\.\[{extra}\]"'):
        __import__(f"marjapussi_env.integrations.{extra}")
    result = marjapussi("eval", f"marjapussi_env.integrations.{extra}:as_agent", "random")
    assert result.status == 2
    assert f"[{extra}]" in result.err


def test_the_id_can_name_the_module_and_needs_no_torch():
    script = f"import gymnasium, sys; gymnasium.make('marjapussi_env:{ID}'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
