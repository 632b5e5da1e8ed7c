import copy
import multiprocessing
import pickle
import sys
import threading

import numpy as np
import pytest
from helpers import VARIANTS, field, random_actions

import marjapussi_env as mp

ARRAYS = ("observation", "action_mask", "seat", "rewards", "terminated", "truncated", "deal_ended", "scores")


def trace(batch, steps, step=None):
    rng, step, seen = np.random.default_rng(0), step or batch.reset(), []
    for _ in range(steps):
        step = batch.step(random_actions(step.action_mask, rng))
        seen.append(hash((*(getattr(step, name).tobytes() for name in ARRAYS), step.final.state().tobytes())))
    return seen


def mirror(game, **options):
    """An AEC environment in the same position."""
    env = mp.env(game.rules, history=True, **options)
    env.reset(seed=0)
    env.game.row[:] = game.row
    env.agent_selection = f"player_{game.turn}"
    return env


@pytest.mark.parametrize(
    "options", [{"max_deals": 4}, {"reward": "points"}, {"episode": "deal", "max_deals": 3}], ids=str
)
def test_a_batch_plays_as_the_aec_environment_does(players, options):
    rules = [each for each in VARIANTS if each.players == players][::5]
    starts = [[0] * rules[0].sides, [10] * rules[0].sides]
    batch, rng = mp.BatchEnv(rules, len(rules), seed=3, start_scores=starts, **options), np.random.default_rng(0)
    step, endings = batch.reset(), set()
    envs = [mirror(batch.game(index), **options) for index in range(len(batch))]
    assert [env.rules for env in envs] == rules
    for _ in range(300):
        states, views, actions = batch.state(), batch.views(), random_actions(step.action_mask, rng)
        before, step = step, batch.step(actions)
        assert step.final.indices.tolist() == np.flatnonzero(step.terminated | step.truncated).tolist()
        for index, env in enumerate(envs):
            seen, deal = env.last()[0], env.game.deal_number
            assert env.agent_selection == f"player_{before.seat[index]}"
            for name in ("observation", "action_mask"):
                assert (
                    seen[name].tolist() == getattr(before, name)[index].tolist() == getattr(views, name)[index].tolist()
                )
            assert np.array_equal(seen["history"], views.history[index])
            assert np.array_equal(env.state(), states[index])
            env.step(actions[index])
            _, _, terminated, truncated, _ = env.last()
            assert (step.terminated[index], step.truncated[index]) == (terminated, truncated)
            assert step.rewards[index].tolist() == list(env.rewards.values())
            assert tuple(step.scores[index]) == env.game.scores
            assert step.deal_ended[index] == (env.game.deal_number > deal or bool(env.game.winners))
            if terminated or truncated:
                endings.add(bool(env.game.winners))
                place, last = step.final.indices.tolist().index(index), step.final.views(1)
                assert np.array_equal(last.observation[place], env.observe("player_1")["observation"])
                assert np.array_equal(step.final.state()[place], env.state())
                assert np.array_equal(last.action_mask[place], env.observe("player_1")["action_mask"])
                assert last.action_mask[place].any() == step.final.views().action_mask[place].any() == (not terminated)
                goes_on = not (env.game.winners or truncated)
                assert batch.game(index).deal_number == (env.game.deal_number if goes_on else 0)
                envs[index] = mirror(batch.game(index), **options)
    assert endings == ({True, False} if "max_deals" in options else {True})


def test_dtypes_and_shapes(rules):
    step = mp.BatchEnv(rules, 5, seed=0).reset()
    assert (step.observation.dtype, step.action_mask.dtype, step.action_mask.shape) == (np.int8, np.int8, (5, 47))
    assert (step.rewards.shape, step.scores.shape, len(step.final)) == ((5, rules.players), (5, rules.sides), 0)
    assert not (step.rewards.any())
    assert not (step.terminated.any())
    assert not (step.deal_ended.any())


@pytest.mark.parametrize("episode", ["match", "deal"])
def test_skip_forced_plays_the_forced_moves_and_keeps_their_results(players, episode):
    rules, rng = mp.Rules(players, ace_spade_lead=True), np.random.default_rng(0)
    skipping, plain = (mp.BatchEnv(rules, 1, seed=0, skip_forced=skip, episode=episode) for skip in (True, False))
    step, slow, ends = skipping.reset(), [plain.reset()], 0
    for _ in range(1500):
        while slow[-1].action_mask.sum() == 1:
            slow.append(plain.step(slow[-1].action_mask.argmax(axis=1)))
        assert np.array_equal(step.observation, slow[-1].observation)
        assert np.array_equal(step.rewards, sum(each.rewards for each in slow))
        for name in ("terminated", "truncated", "deal_ended"):
            assert getattr(step, name)[0] == any(getattr(each, name)[0] for each in slow)
        for each in (each for each in slow if each.deal_ended[0]):
            assert np.array_equal(step.scores, each.scores)
            assert np.array_equal(step.final.state(), each.final.state())
            ends += each.terminated[0]
        actions = random_actions(step.action_mask, rng)
        step, slow = skipping.step(actions), [plain.step(actions)]
    assert ends > 2


def test_threads_change_nothing_and_none_start_by_default(rules):
    running = threading.active_count()
    alone = trace(mp.BatchEnv(rules, 1600, seed=0, episode="deal"), 50)
    assert threading.active_count() == running
    for threads in (3, "all"):
        with mp.BatchEnv(rules, 1600, seed=0, episode="deal", threads=threads) as batch:
            assert trace(batch, 50) == alone
            assert threads == "all" or threading.active_count() > running
    assert threading.active_count() == running


@pytest.mark.skipif(sys.platform != "linux", reason="forking is only safe on Linux")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
def test_a_threaded_batch_works_in_a_forked_child():
    with mp.BatchEnv(None, 1024, seed=0, threads=2) as batch:
        batch.reset()
        child = multiprocessing.get_context("fork").Process(target=trace, args=(batch, 3), daemon=True)
        child.start()
        child.join(60)
        assert child.exitcode == 0


def test_a_match_depends_only_on_the_seed_the_slot_and_its_number(rules):
    def hands(seed, games):
        batch = mp.BatchEnv(rules, games, seed)
        return [[bytes(hand) for hand in field(batch.reset() and batch.views(0).observation, "hand")] for _ in range(3)]

    assert [each[:4] for each in hands(1, 9)] == hands(1, 4)
    assert len({hand for seed in (1, 2, 3) for each in hands(seed, 9) for hand in each}) == 81

    played = mp.BatchEnv(rules, 4, 1, max_deals=1)
    step, rng = played.reset(), np.random.default_rng(0)
    while not step.truncated[0]:
        step = played.step(random_actions(step.action_mask, rng))
    assert bytes(field(played.views(0).observation, "hand")[0]) == hands(1, 4)[1][0]
    assert bytes(field(played.reset(seed=1) and played.views(0).observation, "hand")[0]) == hands(1, 4)[0][0]


def test_arrays_belong_to_the_caller_unless_buffers_are_reused():
    batch, rng = mp.BatchEnv(None, 8, seed=0, episode="deal"), np.random.default_rng(0)
    step = batch.reset()
    while not len(step.final):
        step = batch.step(random_actions(step.action_mask, rng))
    kept, final = copy.deepcopy(step), step.final.state()
    trace(batch, 80, step)
    assert all(np.array_equal(getattr(step, name), getattr(kept, name)) for name in ARRAYS)
    assert np.array_equal(step.final.state(), final)

    reusing = mp.BatchEnv(None, 8, seed=0, copy=False)
    assert trace(reusing, 50) == trace(mp.BatchEnv(None, 8, seed=0), 50)
    assert reusing.reset().observation is reusing.reset().observation


def test_writing_into_results_cannot_reach_a_kernel():
    batch, seats = mp.BatchEnv(None, 4, seed=0), np.zeros(4, np.int64)
    batch.reset().seat[:] = 10**9
    views = batch.views(seats)
    seats[:] = views.seat[:] = 10**9
    assert np.array_equal(views.observation, batch.views(0).observation)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_goes_on_alike(rules, duplicate):
    with mp.BatchEnv(rules, 1024, seed=0, threads=2, episode="deal") as batch:
        step = batch.reset()
        with duplicate(batch) as twin:
            assert trace(twin, 45, step) == trace(batch, 45, step)


def test_start_scores_can_be_changed():
    batch = mp.BatchEnv(None, 50, seed=0, start_scores=[[1, 2], [3, 4]])
    assert {tuple(row) for row in batch.reset().scores} == {(1, 2), (3, 4)}
    batch.start_scores = None
    assert not batch.reset().scores.any()


def test_bad_actions_move_no_game():
    batch = mp.BatchEnv(None, 3, seed=0)
    with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
        batch.step([0, 0, 0])
    with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
        batch.views()
    masks, before = batch.reset().action_mask, batch.state()
    first, second, _ = good = masks.argmax(axis=1).tolist()
    for actions, message in [
        ([first, second, masks[2].argmin()], "game 2: .* is illegal for seat"),
        ([first, second, -1], "game 2: -1 is not an action"),
        ([first, second, good[2] + 64], "game 2: .* is not an action"),
        ([first, second, 2**70], "must be integers"),
        (np.array([first, second, 2**63 + good[2]], np.uint64), "is not an action"),
        ([first, second, None], "must be integers"),
        ([first, second, [1]], "array of 3 integers"),
        (np.array(good, float), "must be integers, not float64"),
        (np.ones(3, bool), "must be integers, not bool"),
        (good[:2], r"shape \(3,\)"),
        ([good], r"shape \(3,\)"),
        (None, r"shape \(3,\)"),
    ]:
        with pytest.raises(mp.InputError, match=message):
            batch.step(actions)
        assert np.array_equal(batch.state(), before)
    batch.step(np.array([good, good], np.uint8).T[:, 0])


@pytest.mark.parametrize("seats", [3, -1, [0, 3], [0, -1], [0], [0.0, 1.0], "0"])
def test_impossible_seats(seats):
    batch = mp.BatchEnv(mp.Rules(players=3), 2, seed=0)
    batch.reset()
    for method in (batch.views, batch.state):
        with pytest.raises(mp.InputError):
            method(seats)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"games": 0}, "from 1 to 1,000,000"),
        ({"games": 10**12}, "from 1 to 1,000,000"),
        ({"rules": [mp.Rules()] * 3}, "2 entries"),
        ({"rules": [mp.Rules(), mp.Rules(players=3)]}, "same number of players"),
        ({"rules": "default"}, "must be a Rules"),
        ({"threads": 0}, "threads"),
        ({"skip_force": True}, "did you mean 'skip_forced'"),
        ({"episode": "deal", "reward": "win"}, "needs episode='match'"),
    ],
)
def test_bad_options(arguments, message):
    with pytest.raises(mp.InputError, match=message):
        mp.BatchEnv(**{"rules": mp.Rules(), "games": 2, **arguments})


@pytest.mark.parametrize("rules", [mp.Rules(), mp.Rules(3, deck=28), mp.HuutopussiRules(3)])
def test_holders_are_the_relative_seats_that_hold_the_cards(rules):
    env = mp.BatchEnv(rules, 5, seed=0)
    step = env.reset()
    for _ in range(30):
        step = env.step(step.action_mask.argmax(1))
    for index, holders in enumerate(env.holders()):
        expected = np.full(36, -1)
        for place in range(rules.players):
            expected[list(env.game(index).view((step.seat[index] + place) % rules.players).hand)] = place
        assert holders.tolist() == expected.tolist()
