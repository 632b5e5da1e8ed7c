import pickle
import random
import sys

import gymnasium
import numpy as np
import pytest
from helpers import DATA, finish, random_actions, step_randomly

import marjapussi_env as mp
from marjapussi_env.games.marjapussi.equity import fixed_table

ONE_SEAT = "marjapussi/Marjapussi-v0"
RANK_POINTS = {4: 2, 5: 3, 6: 4}


def shaped(deals):
    return deals.points + 0.25 * deals.mattis - 2 * deals.tricks


def shaped_by_hand(result):
    return [p + 0.25 * m - 2 * t for p, m, t in zip(result.points, result.mattis, result.tricks, strict=True)]


def chances(game):
    sides = game.rules.sides
    if game.winners:
        return np.array([(side in game.winners) / len(game.winners) for side in range(sides)])
    first = game.forehand % sides
    return np.roll(fixed_table(sides)[(*np.roll(game.scores, -first), min(game.carry, 3))], first)


def last_card(game, rng):
    """Play randomly up to a deal's last card, and give it."""
    while len(game.tricks) < game.rules.hand_size - 1 or len(game.trick) < game.rules.players - 1:
        game.apply(rng.choice(game.legal_actions()))
    return game.legal_actions()[0]


def test_the_tallies_count_the_whole_deal_and_last_through_the_next(rules):
    rng = random.Random(0)
    for seed in range(8):
        game, sides = mp.Game(rules, seed), range(rules.sides)
        card = last_card(game, rng)
        assert game.view(0).last_deal is None
        before = game.clone()
        game.apply(card)
        last = game.last_deal.last_trick
        hauls = [before.won(side) + before.discards * (side == before.taker) for side in sides]
        hauls[last] += [card, *(move.action for move in before.trick)]
        winners = [seat % rules.sides for seat in before.trick_winners] + [last]
        last_card(game, rng)
        for result in (game.last_deal, game.view(1).last_deal, pickle.loads(pickle.dumps(game.last_deal))):
            assert result.mattis == tuple(sum(card % 9 >= 7 for card in haul) for haul in hauls)
            assert result.court_points == tuple(sum(RANK_POINTS.get(card % 9, 0) for card in haul) for haul in hauls)
            assert result.tricks == tuple(map(winners.count, sides))


def test_one_side_can_take_everything():
    result = finish(mp.Game(hands=[range(9 * suit, 9 * suit + 9) for suit in range(4)], forehand=1)).last_deal
    assert (result.mattis, result.court_points, result.tricks, result.porvoo) == ((0, 8), (0, 36), (0, 9), (0,))
    assert result == ((0, 0), (0, 2), (0, 2), None, 1, 1, 0, (0,))


def test_a_deal_that_release_1_scored_has_no_tallies_but_the_next_has(players):
    game = pickle.loads((DATA / "release1" / f"objects_{players}p.pickle").read_bytes())["game"]
    assert (game.last_deal.mattis, game.last_deal.court_points, game.last_deal.tricks) == (None, None, None)
    assert sum(finish(game).last_deal.mattis) == 8


@pytest.mark.parametrize("reward", [shaped, "chance"])
@pytest.mark.parametrize("options", [{}, {"episode": "deal"}, {"max_deals": 2}], ids=str)
def test_a_batch_gives_its_deals_and_pays_for_them(players, reward, options):
    rules, rng = mp.Rules(players=players, deck=28, counting="simple"), np.random.default_rng(0)
    starts, sides = [[0] * rules.sides, [10] * rules.sides], range(rules.sides)
    batch = mp.BatchEnv(rules, 12, seed=0, reward=reward, history=True, start_scores=starts, **options)
    step, kept = batch.reset(), []
    assert step.deals.mattis.shape == (0, rules.sides)
    for _ in range(200):
        games, actions = [batch.game(index) for index in range(len(batch))], random_actions(step.action_mask, rng)
        assert np.array_equal(step.history, [game.view(game.turn).history for game in games])
        step = batch.step(actions)
        assert step.deals.indices.tolist() == np.flatnonzero(step.deal_ended).tolist()
        assert not step.rewards[~step.deal_ended].any()
        kept += [(step, row, games[index], actions[index]) for row, index in enumerate(step.deals.indices)]
    assert any(step.deals.winners.any() for step, *_ in kept)
    for step, row, before, action in kept:  # read long after their steps
        after = before.clone()
        after.apply(action)
        result = after.last_deal
        expected = {name: -1 if value is None else value for name, value in result._asdict().items()}
        expected |= {"mattis": result.mattis, "court_points": result.court_points, "tricks": result.tricks}
        expected |= {"porvoo": np.isin(sides, result.porvoo), "winners": np.isin(sides, after.winners)}
        expected |= {"forehand": before.forehand, "next_carry": after.carry, "forfeited": [False] * rules.sides}
        expected |= {} if after.winners else {"next_forehand": after.forehand}
        for name, value in expected.items():
            assert np.array_equal(getattr(step.deals, name)[row], value), name
        due = chances(after) - chances(before) if reward == "chance" else shaped_by_hand(result)
        assert step.rewards[step.deals.indices[row]] == pytest.approx(np.resize(due, players), abs=1e-6)


def test_history_is_left_out_unless_asked_for():
    assert mp.BatchEnv(None, 2, seed=0).reset().history is None


def test_chance_adds_up_to_the_win_less_the_first_chance(players):
    env, rng, totals = mp.env(players=players, reward="chance"), random.Random(0), np.zeros(players)
    env.reset(seed=1, options={"scores": [7, 9, 4][: env.rules.sides], "carry": 5})
    first = chances(env.game)
    while not env.game.winners:
        step_randomly(env, rng)
        totals += list(env.rewards.values())
    assert totals == pytest.approx(np.resize(chances(env.game) - first, players), abs=1e-5)


@pytest.mark.parametrize("skip_forced", [False, True])
def test_one_seat_gets_its_sides_column_whoever_ends_the_deal(players, skip_forced):
    """`points`, written as a function, pays the same. The function also writes into what it is given."""

    def points(deals):
        change, indices = deals.scores, deals.indices
        change -= deals.scores_before
        indices += 1000
        return change - (change.sum(1, keepdims=True) - change) / (change.shape[1] - 1)

    options = {"players": players, "opponents": "random", "skip_forced": skip_forced, "max_deals": 5}
    options |= {"on_illegal": "forfeit", "start_scores": [[9] * (2 if players == 4 else 3)]}
    ours, theirs = (gymnasium.make_vec(ONE_SEAT, 32, reward=reward, **options) for reward in (points, "points"))
    ours.reset(seed=0), theirs.reset(seed=0)
    rng, paid = np.random.default_rng(0), 0
    for _ in range(120):
        actions = np.where(rng.random(32) < 0.01, 46, random_actions(ours.action_masks(), rng))
        rewards = ours.step(actions)[1]
        assert rewards == pytest.approx(theirs.step(actions)[1])
        paid += np.count_nonzero(rewards)
    assert paid > 100


def test_a_forfeit_is_a_deal_in_which_the_others_got_what_they_needed():
    seen = []
    env = mp.env(players=3, on_illegal="forfeit", reward=lambda deals: seen.append(deals) or deals.points)
    env.reset(seed=0, options={"scores": [3, 5, 8], "forehand": 0})
    while env.game.deal_number == 0:
        env.step(env.game.legal_actions()[0])
    scores, carry, offender = np.array(env.game.scores), env.game.carry, np.arange(3) == env.game.turn
    env.step("yes")
    deals = seen[-1]
    assert list(env.rewards.values()) == ((12 - scores) * ~offender).tolist()
    assert (deals.forfeited.tolist(), deals.winners.tolist()) == ([offender.tolist()], [(~offender).tolist()])
    assert [deals.trumps, deals.last_trick, deals.cards, deals.carry] == [-1, -1, -1, carry]
    assert not np.any([deals.mattis, deals.tricks, deals.porvoo])


def test_a_forfeit_loses_the_whole_chance():
    env = gymnasium.make(ONE_SEAT, reward="chance", on_illegal="forfeit", seat=1)
    env.reset(seed=0, options={"scores": [3, 9], "carry": 2})
    chance = chances(env.game)[1]
    assert env.step(46)[1] == pytest.approx(-chance)


def test_a_reward_is_found_in_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "my_tricks.py").write_text("def fn(deals):\n    return deals.tricks\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    env, rng = pickle.loads(pickle.dumps(mp.env(reward="my_tricks:fn", episode="deal"))), random.Random(0)
    env.reset(seed=0)
    while not env.terminations["player_0"]:
        step_randomly(env, rng)
    assert env.rewards["player_0"] + env.rewards["player_1"] == 9
    for text, message in {"my_tricks:fun": "did you mean 'fn'", "nowhere:fn": "no module", "odds": "'chance'"}.items():
        with pytest.raises(mp.InputError, match=message):
            mp.BatchEnv(None, 1, seed=0, reward=text)


FAULTS = [
    (lambda deals: 1 / 0, r"raised ZeroDivisionError: division by zero \(test_rewards.py, line"),
    (lambda deals: deals.carry, r"shape \(deals, sides\), here \(1, 2\), not shape \(1,\)"),
    (lambda deals: None, "not None"),
    (lambda deals: [[1], [1, 2]], r"not \[\[1\], \[1, 2\]\]"),
    (lambda deals: [["1", "2"]], "must return numbers"),
    (lambda deals: [[0, np.nan]], r"finite numbers.*not \[0.0, nan\] for game 0"),
    (lambda deals: [[-1e39, 0]], "finite numbers"),
]


@pytest.mark.parametrize(("reward", "message"), FAULTS)
def test_a_faulty_reward_leaves_the_aec_game_as_it_was(reward, message):
    env, rng = mp.env(reward=reward), random.Random(0)
    env.reset(seed=0)
    while sum(env.game.hand_sizes) > 1:
        step_randomly(env, rng)
    before = pickle.dumps((env.game, env.last()))
    with pytest.raises(mp.InputError, match=message) as caught:
        step_randomly(env, rng)
    assert isinstance(caught.value.__cause__, ZeroDivisionError) == ("Zero" in message)
    assert pickle.dumps((env.game, env.last())) == before


@pytest.mark.parametrize(("reward", "message"), FAULTS[:2])
def test_a_faulty_reward_makes_the_others_ask_for_a_reset(reward, message):
    batch, single = mp.BatchEnv(None, 1, seed=0, reward=reward), gymnasium.make(ONE_SEAT, reward=reward)
    moves = {
        batch: lambda: batch.step(batch.views().action_mask.argmax(axis=1)),
        single: lambda: single.step(single.action_masks().argmax()),
    }
    for env, move in moves.items():
        env.reset(seed=0)
        with pytest.raises(mp.InputError, match=message):
            [move() for _ in range(68)]
        with pytest.raises(RuntimeError, match=r"reward failed.*reset"):
            move()
        env.reset()
        move()
