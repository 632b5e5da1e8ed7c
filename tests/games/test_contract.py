"""What every game owes to the shared code. A game is tested by being in `GAME_NAMES`, and this file names none.

A table is one game at one size, with all its variants. Each is played once, and the tests look at those moments.
"""

import pickle
import random
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import pytest
from helpers import random_actions, same
from pettingzoo.test import api_test, seed_test

import marjapussi_env as mp
from marjapussi_env.engine import loops
from marjapussi_env.engine import state as s
from marjapussi_env.engine.cards import CARDS
from marjapussi_env.game.spec import GAME_NAMES, spec_named
from marjapussi_env.render.text import position_text

DEALS = 72  # played at each table, shared between its variants


class Table(NamedTuple):
    game: str
    players: int

    @property
    def spec(self):
        return spec_named(self.game)

    @property
    def variants(self):
        return self.spec.rules.variants(self.players)


class Moment(NamedTuple):
    game: mp.Game
    held: tuple[frozenset, ...]  # by seat: every card that has been in its hand in this deal


TABLES = [Table(game, players) for game in GAME_NAMES for players in (4, 3)]
every_table = pytest.mark.parametrize("table", TABLES, ids=lambda table: f"{table.game}-{table.players}p")
every_game = pytest.mark.parametrize("name", GAME_NAMES)


def varied_move(game, rng):
    """A random move that prefers speech, and mostly the first few kinds of it, so that rare phases come up."""
    actions = game.legal_actions()
    speech = [action for action in actions if action >= CARDS]
    if speech and rng.random() < 0.7:
        return rng.choice(speech[: rng.choice([1, 4, len(speech)])])
    return rng.choice(actions)


def play(game, deals, choose):
    """The moments of a game's next deals, each before its move, and the end of the match if that comes."""
    last, seats, held = game.deal_number + deals, range(game.rules.players), None
    while game.deal_number < last:
        before = held if game.moves else [frozenset() for _ in seats]
        held = tuple(before[seat] | set(game.hand(seat)) for seat in seats)
        yield Moment(game.clone(), held)
        if game.winners:
            return
        game.apply(choose(game))


@cache
def whole_match(rules):
    """A match that the heuristic plays to its end: the opening, the actions and the moments."""
    agent, actions = mp.load_agent("heuristic", rules), []

    def choose(game):
        actions.append(agent.act(game.view(game.turn)))
        return actions[-1]

    played = list(play(mp.Game(rules, seed=0), 200, choose))
    assert played[-1].game.winners
    return played[0].game, actions, played


@cache
def moments(table):
    """Two deals at a time of varied play in every variant, and the last deal of a match in the first and the last."""
    found, rng = [], random.Random(0)
    for seed, rules in enumerate(islice(cycle(table.variants), max(DEALS // 2, len(table.variants)))):
        found += play(mp.Game(rules, seed), 2, lambda game: varied_move(game, rng))
    for rules in outer_variants(table):
        *_, played = whole_match(rules)
        found += played[-len(played[-1].game.moves) - 1 :]
    return found


def outer_variants(table):
    return list(dict.fromkeys([table.variants[0], table.variants[-1]]))


def some_moments(table, per_phase):
    """At most so many moments of each phase, drawn from all the variants."""
    by_phase, rng = defaultdict(list), random.Random(per_phase)
    for moment in moments(table):
        by_phase[moment.game.phase].append(moment)
    return [moment for group in by_phase.values() for moment in rng.sample(group, min(per_phase, len(group)))]


def some_games(table, per_phase):
    """Copies of the games of `some_moments`."""
    return [moment.game.clone() for moment in some_moments(table, per_phase)]


def hands_of(game):
    return [game.hand(seat) for seat in range(game.rules.players)]


# The spec and the kernels


@every_game
def test_the_kernels_have_every_name_that_the_loops_list(name):
    cells = re.findall(r"^\| (`.*?) \|", loops.__doc__, re.MULTILINE)
    names = {each for cell in cells for each in re.findall(r"`(\w+)", cell)}
    assert {"ROW", "move", "playout_value"} < names
    assert [each for each in sorted(names) if not hasattr(spec_named(name).kernels, each)] == []


@every_game
def test_a_row_begins_with_the_common_fields_and_has_room_for_the_moves(name):
    spec = spec_named(name)
    kernels = spec.kernels
    assert (spec.name, spec.rules.game, spec.phases[-1]) == (name, name, "over")
    assert list(kernels.ROW.sizes.items())[: len(s.COMMON.sizes)] == list(s.COMMON.sizes.items())
    assert kernels.ROW.size == kernels.ROW_SIZE
    assert spec.max_moves * kernels.MOVE_BITS <= 64 * (kernels.ROW_SIZE - kernels.MOVES)
    assert spec.actions < min(1 << kernels.MOVE_BITS - 2, 128)  # a hidden card's id must fit too, also in an int8


@every_table
def test_rules_and_actions_read_back(table):
    assert len(set(table.variants)) == len(table.variants)
    for rules in table.variants:
        assert rules.players == table.players
        assert table.spec.rules.of_row(rules.empty_row()) == pickle.loads(pickle.dumps(rules)) == rules
    actions = list(range(table.spec.actions))
    assert [mp.action_id(mp.action_text(action, rules), rules) for action in actions] == actions


@every_game
def test_these_tests_meet_every_phase_and_every_variant(name):
    tables = [table for table in TABLES if table.game == name]
    games = [moment.game for table in tables for moment in moments(table)]
    met = Counter(game.phase for game in games)
    assert [phase for phase in spec_named(name).phases[:-1] if met[phase] < 10] == [], met
    assert met["over"] >= len(tables)
    assert {game.rules for game in games} == {rules for table in tables for rules in table.variants}


# Moves


@every_table
def test_masks_are_the_legal_actions_and_every_legal_action_is_taken(table):
    for game in some_games(table, 60):
        legal = game.legal_actions()
        assert bool(legal) != bool(game.winners)
        for seat in range(table.players):
            view = game.view(seat)
            expected = legal if seat == game.turn else []
            assert np.flatnonzero(view.action_mask).tolist() == view.legal_actions() == expected
        for action in legal:
            after = game.clone()
            after.apply(action)
            assert after.deal_number > game.deal_number or after.moves == [*game.moves, (game.turn, action)]


@every_table
def test_an_illegal_move_is_refused_and_changes_nothing(table):
    for game in some_games(table, 8):
        before = game.row.copy()
        for action in set(range(-1, table.spec.actions + 1)) - set(game.legal_actions()):
            with pytest.raises(mp.IllegalActionError):
                game.apply(action)
        assert np.array_equal(game.row, before)


@every_table
def test_what_the_table_knows_of_the_hands_is_true(table):
    for game in some_games(table, 200):
        for seat, hand in enumerate(hands_of(game)):
            assert game.hand_sizes[seat] == len(hand)
            assert not set(game.lacks(seat)) & set(hand), game.position()


# Hidden cards


@every_table
def test_a_view_holds_no_card_that_its_seat_has_not_seen(table):
    for game, held in some_moments(table, 60):
        played = {card for trick in [*game.tricks, game.trick] for _, card in trick}
        for seat in range(table.players):
            view, seen = game.view(seat), held[seat] | played
            others = set().union(*hands_of(game)) - set(game.hand(seat))
            assert others <= set(view.unseen)
            assert {action for _, action in view.moves if action < CARDS} <= seen, view.position()
            assert view.widow in ([], game.widow if game.moves else [])
            assert view.row[s.SEED] == 0
            assert np.flatnonzero(view.row[s.HANDS : s.HANDS + s.MAX_PLAYERS]).tolist() in ([], [seat])


def all_that_a_seat_gets(game, seat):
    view = game.view(seat)
    return {
        "row": view.row.tolist(),
        "observation": view.observation.tolist(),
        "history": view.history.tolist(),
        "position": view.position(),
        "pickle": pickle.dumps(view),
        "text": position_text(view),
        "repr": repr(view),
        "a sample": view.sample(0).position(),
    }


@every_table
def test_two_worlds_of_a_view_look_the_same_to_its_seat(table):
    """The second world is played again from its hands, so it inherits nothing that the view's row might leak."""
    games, differing = some_games(table, 25), 0
    for number, game in enumerate(games):
        seat = number % table.players
        world = mp.Game.from_position(game.view(seat).sample(number).position(), seed=number + 1)
        differing += hands_of(world) != hands_of(game)
        assert all_that_a_seat_gets(world, seat) == all_that_a_seat_gets(game, seat)
        if not game.winners:  # the environments encode the whole game, and not a view
            states = mp.BatchEnv.from_games([game, world]).state(seat)[:, : table.spec.observation_size]
            assert states[0].tolist() == states[1].tolist() == game.view(seat).observation.tolist()
    assert differing > len(games) * 0.7


@every_table
def test_two_worlds_of_a_view_give_one_picture(table):
    for number, game in enumerate(some_games(table, 1)):
        view = game.view((game.turn + 1) % table.players)
        assert mp.picture(view.sample(number).view(view.seat)).svg() == mp.picture(view).svg()


@every_table
def test_a_sampled_world_replays_what_the_seat_saw(table):
    for number, game in enumerate(game for game in some_games(table, 100) if not game.winners):
        view = game.view(number % table.players)
        world = view.sample(number)
        dealt = [world.dealt(seat) for seat in range(table.players)]
        again = mp.Game(game.rules, scores=game.scores, hands=dealt, forehand=game.forehand)
        for (seat, action), seen in zip(world.moves, view.moves, strict=True):
            assert again.turn == seat == seen.seat
            assert seen.action in (action, table.spec.actions)
            again.apply(action)
        assert (hands_of(again), again.widow) == (hands_of(world), world.widow)
        assert (again.phase, again.legal_actions()) == (game.phase, world.legal_actions())
        assert (world.hand(view.seat), world.dealt(view.seat)) == (game.hand(view.seat), game.dealt(view.seat))


@every_table
def test_the_true_hands_are_among_the_samples(table):
    late = [game for game, _ in moments(table) if sum(game.hand_sizes) == table.players + 1]
    assert len(late) > 30
    for number, game in enumerate(late):
        hands = game.view(number % table.players).as_batch().worlds(1000, number)[0, :, s.HANDS : s.WIDOW]
        assert (hands == game.row[s.HANDS : s.WIDOW]).all(axis=1).any(), game.position()


# The environments


@every_table
def test_observations_stay_in_their_spaces(table):
    env = mp.env(table.variants[0], history=True)
    space = env.observation_space("player_0")
    games = [game for game, _ in moments(table)]
    states = mp.BatchEnv.from_games([game for game in games if not game.winners]).state()
    arrays = [(states, env.state_space)]
    for seat in range(table.players):
        views = mp.ViewBatch.stack(game.view(seat) for game in games)
        arrays += [(views.observation, space["observation"]), (views.history, space["history"])]
    for array, box in arrays:
        assert array.shape[1:] == box.shape
        assert ((box.low <= array) & (array <= box.high)).all()


@every_table
@pytest.mark.parametrize("reward", ["points", "win"])
def test_rewards_add_up(table, reward):
    """Partners are paid alike and the sides' rewards sum to zero. A match's points come to the lead at its end."""
    variants = list(islice(cycle(table.variants), max(24, len(table.variants))))
    batch, agent, sides = mp.BatchEnv(variants, seed=0, reward=reward), mp.load_agent("heuristic"), variants[0].sides
    totals, unfinished = np.zeros((len(batch), sides)), np.ones(len(batch), bool)
    batch.reset()
    while unfinished.any():
        step = batch.step(agent.act_batch(batch.views()))
        paid = step.rewards[:, :sides]
        assert np.array_equal(step.rewards, paid[:, np.arange(table.players) % sides])
        assert abs(paid.sum(axis=1)).max() < 1e-5
        assert abs(paid).max() <= (table.spec.kernels.MOST_REWARD if reward == "points" else 1)
        assert not paid[~(step.deal_ended if reward == "points" else step.terminated)].any()
        totals += paid
        for place, index in enumerate(step.final.indices):
            end = step.final.game(place)
            won = np.isin(np.arange(sides), end.winners) / max(len(end.winners), 1)
            worth = np.array(end.scores) / table.spec.kernels.POINTS_PER_REWARD if reward == "points" else won
            assert totals[index] == pytest.approx((sides * worth - worth.sum()) / (sides - 1), abs=1e-4)
            totals[index], unfinished[index] = 0, False


@every_table
@pytest.mark.parametrize("options", [{"reward": "points", "max_deals": 2}, {"reward": "win"}], ids=["cut", "won"])
def test_the_aec_environment_and_a_batch_agree(table, options):
    for rules in outer_variants(table):
        env, rng = mp.env(rules, history=True, **options), np.random.default_rng(0)
        env.reset(seed=0)
        batch = mp.BatchEnv.from_games([env.game], history=True, **options)
        step, winning_moves = batch.reset(), iter(whole_match(rules)[1])
        while not (step.terminated[0] or step.truncated[0]):
            seen = {name: getattr(step, name)[0] for name in ("observation", "action_mask", "history")}
            assert env.agent_selection == f"player_{step.seat[0]}"
            assert same(env.last()[0], seen)
            assert np.array_equal(env.state(), batch.state()[0])
            action = random_actions(step.action_mask, rng)[0] if "max_deals" in options else next(winning_moves)
            step = batch.step([action])
            env.step(action)
            assert step.rewards[0] == pytest.approx(list(env.rewards.values()))
            assert (step.terminated[0], step.truncated[0]) == env.last()[2:4]
        for seat, agent in enumerate(env.agents):
            last = step.final.views(seat)
            assert same(env.observe(agent), {name: getattr(last, name)[0] for name in seen})


@every_table
@pytest.mark.filterwarnings("ignore:.*(Observation is not a NumPy array|probably should be|all zeros)")
def test_pettingzoo_conformance(table):
    for rules in outer_variants(table):
        api_test(mp.env(rules, max_deals=2, history=True), num_cycles=200)
        seed_test(lambda rules=rules: mp.env(rules, max_deals=2), num_cycles=200)


# Stored data


@every_table
def test_positions_read_back_word_for_word(table):
    for number, game in enumerate(some_games(table, 80)):
        view, seed = game.view(number % table.players), game.row.item(s.SEED)
        again = mp.Game.from_position(game.position())
        again.row[s.SEED] = seed
        assert (again.rules, again.row.tolist()) == (game.rules, game.row.tolist()), game.position()
        assert mp.View.from_position(view.position()).row.tolist() == view.row.tolist(), view.position()


@every_table
def test_a_record_replays_without_its_seed(table, tmp_path):
    matches = [whole_match(rules) for rules in outer_variants(table)]
    mp.write_records(tmp_path / "matches.jsonl", [mp.Record(opening, actions) for opening, actions, _ in matches])
    for record, (_, actions, played) in zip(mp.read_records(tmp_path / "matches.jsonl"), matches, strict=True):
        *games, end = (moment.game for moment in played)
        assert (record.rules, record.scores, record.winners) == (end.rules, end.scores, end.winners)
        assert [(game.position(), action) for game, action in record.replay()] == [
            (game.position(), action) for game, action in zip(games, actions, strict=True)
        ]
        views = mp.ViewBatch.stack(game.view(game.turn) for game in games)
        assert np.array_equal(record.trajectory().observation, views.observation)


@every_table
def test_pickles_read_back(table):
    for game in some_games(table, 3):
        for thing in (game, game.view(1)):
            again = pickle.loads(pickle.dumps(thing))
            assert (type(again), again.position()) == (type(thing), thing.position())
            assert np.array_equal(again.row, thing.row)
    record = mp.Record(*whole_match(table.variants[-1])[:2])
    assert pickle.loads(pickle.dumps(record)).to_dict() == record.to_dict()


@every_table
def test_pickles_load_after_the_fields_of_the_row_have_moved_and_grown(table, monkeypatch):
    kernels, record = table.spec.kernels, mp.Record(*whole_match(table.variants[-1])[:2])
    game = some_games(table, 1)[0]
    stored, old = pickle.dumps((game, game.view(1), record)), kernels.ROW
    rows = [game.row, game.view(1).row, record.played.rows]
    new = s.RowLayout(added=2, **{name: words + 1 for name, words in reversed(old.sizes.items())})
    monkeypatch.setattr(kernels, "ROW", new)
    game, view, record = pickle.loads(stored)
    for before, after in zip(rows, [game.row, view.row, record.played.rows], strict=True):
        assert not after[..., :2].any()
        for name, place in old.slices().items():
            grown = after[..., new.slices()[name]]
            assert np.array_equal(grown[..., :-1], before[..., place]), name
            assert not grown[..., -1].any()


# The baselines


@every_table
@pytest.mark.parametrize("baseline", ["random", "heuristic", "rollout"])
def test_a_baseline_plays_legally_from_the_view_alone(table, baseline):
    games = [game for game in some_games(table, 8 if baseline == "rollout" else 100) if not game.winners]
    views = [game.view(game.turn) for game in games]
    others = [view.sample(number).view(view.seat) for number, view in enumerate(views)]
    actions, again = (mp.load_agent(baseline, seed=1).act_batch(mp.ViewBatch.stack(each)) for each in (views, others))
    assert actions.tolist() == again.tolist()
    assert all(action in game.legal_actions() for action, game in zip(actions, games, strict=True))
