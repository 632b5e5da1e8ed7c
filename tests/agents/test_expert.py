from itertools import islice

import numpy as np
import pytest
from helpers import DATA, VARIANTS, one_suit_each, play, positions
from scenarios import partner_has_two_marriages

import marjapussi_env as mp
from marjapussi_env.agents.expert import contenders
from marjapussi_env.agents.lookahead import Playouts, _likelihoods, resample


def marriage_would_overshoot():
    return play(one_suit_each(scores=[10, 0]), "AC 8D 8H 8S, 10C 9D 9H 9S, 8C JD JH JS, 9C QD QH QS, JC KD KH KS")


def prefers(*texts, by=1):
    """A policy whose logits for these actions are higher than the others."""
    logits = by * np.isin(np.arange(47), [mp.action_id(text) for text in texts]).astype(np.float32)
    return mp.PolicyAgent(lambda observations, _: np.tile(logits, (len(observations), 1)))


def test_expert_searches_every_phase_that_has_a_choice_and_plays_every_variant(players):
    calls, searched, variants = [], set(), [rules for rules in VARIANTS if rules.players == players]
    policy = mp.PolicyAgent(lambda _, masks: calls.append(1) or np.zeros(masks.shape))
    expert = mp.load_agent("expert,worlds=1,tricks=11,stakes=0", variants[0], model=policy)
    for seed, rules in enumerate(variants):
        for number, game in enumerate(positions(rules, seed)):
            if number == 0 or game.phase not in searched:
                calls.clear()
                assert expert.act(game.view(game.turn)) in game.legal_actions()
                if len(calls) > 1:
                    searched.add(game.phase)
    if players == 4:  # only a partner with two marriages has a choice of answers, and play seldom gets there
        calls.clear()
        expert.act(play(partner_has_two_marriages(), "ask whole").view(2))
        searched |= {"answer whole"} if len(calls) > 1 else set()
    assert searched == {"lead", "follow", "declare", *(["answer whole", "after no"] if players == 4 else ["discard"])}


def test_expert_depends_on_its_seed_and_the_view_alone(rules):
    agent = mp.load_agent("expert", rules, worlds=4, evidence=0, tricks=11, stakes=0)
    for game in islice(positions(rules, seed=3), 0, None, 4):
        view = game.view(game.turn)
        assert agent.reseeded(1).act(view) == agent.reseeded(1).act(view.sample(0).view(game.turn))


def test_search_overrules_a_policy_that_would_overshoot():
    game = marriage_would_overshoot()
    view, policy = game.view(0), prefers("marry C")
    assert mp.action_text(policy.act(view)) == "marry C"
    assert mp.action_text(mp.load_agent("expert", game.rules, model=policy, worlds=16).act(view)) != "marry C"
    for cautious in ({"moves": 1}, {"evidence": 100, "worlds": 2}):
        assert mp.load_agent("expert", game.rules, model=policy, **cautious).act(view) == policy.act(view)


def test_equal_cards_are_not_searched():
    """With only the 8 and 9 of a suit to choose from, the policy is asked once, for its own move."""
    calls = []
    policy = mp.PolicyAgent(lambda _, masks: calls.append(1) or np.zeros(masks.shape))
    views = (game.view(game.turn) for seed in range(50) for game in positions(mp.Rules(), seed))
    view = next(view for view in views if [action % 9 for action in view.legal_actions()] == [2, 3])
    assert len(set(view.as_batch().places[0, view.legal_actions()])) == 1
    assert mp.load_agent("expert,tricks=11,stakes=0", model=policy).act(view) == view.legal_actions()[0]
    assert len(calls) == 1


def test_a_mask_that_the_caller_wrote_into_is_not_searched():
    view = mp.Game(forehand=0).view(0)
    views = view.as_batch()
    views.action_mask[:] = 1 - views.action_mask
    assert mp.load_agent("expert,worlds=2,tricks=11,stakes=0").act_batch(views)[0] in view.legal_actions()


def test_worlds_are_weighed_by_the_others_moves():
    """Seat 0 did not lead the ace of spades, which this policy loves. So it is unlikely to hold it."""
    game = mp.Game(seed=next(seed for seed in range(99) if 35 in mp.Game(seed=seed).hand(2)), forehand=0)
    game.apply(game.hand(0)[0])
    policy = prefers("AS", by=50)
    worlds = game.view(1).as_batch().worlds(60, key=0)[0]
    likelihoods = _likelihoods(game.spec, policy, worlds, seat=1, known={})
    holds = np.array([35 in mp.Game.of_row(game.rules, world).hand(0) for world in worlds])
    assert 5 < holds.sum() < 55
    assert likelihoods == pytest.approx(np.where(holds, 0.1, 1) / 9, rel=1e-4)


def test_remembered_likelihoods_are_those_of_each_world_alone(rules):
    """With three players, worlds that give the taker one hand differ in his discards."""
    game = next(game for game in positions(rules, seed=2) if len(game.tricks) == rules.hand_size - 2)
    weights, asked = np.random.default_rng(0).normal(size=(799, 47)) / 9, []
    policy = mp.PolicyAgent(lambda observations, _: asked.append(len(observations)) or observations @ weights)
    for seat in range(rules.players):
        worlds, known = game.view(seat).as_batch().worlds(16, key=0)[0], {}
        alone = [_likelihoods(game.spec, policy, world[None], seat, {})[0] for world in worlds]
        _likelihoods(game.spec, policy, worlds[:8], seat, known)
        assert np.log(_likelihoods(game.spec, policy, worlds, seat, known)) == pytest.approx(np.log(alone), abs=1e-4)
        asked.clear()
        _likelihoods(game.spec, policy, worlds, seat, known)
        assert asked == []


def test_a_users_policy_is_never_shown_two_seats_of_a_world_at_once():
    seats = []

    class Watchful(mp.PolicyAgent):
        def logits(self, views):
            seats.append(set(views.seat.tolist()))
            return super().logits(views)

    game = next(game for game in positions(mp.Rules(), 0) if game.tricks and len(game.legal_actions()) > 4)
    policy = Watchful(lambda _, masks: np.zeros(masks.shape))
    mp.load_agent("expert,worlds=4,tricks=11,stakes=0", model=policy).act(game.view(game.turn))
    assert ({len(each) for each in seats}, set().union(*seats)) == ({1}, {0, 1, 2, 3})


def test_search_finds_a_move_that_the_policy_rules_out():
    game = marriage_would_overshoot()
    marry, certain = mp.action_id("marry C"), prefers("marry C", by=500)
    assert certain.probabilities(game.view(0).as_batch())[0, marry] == 1
    assert mp.load_agent("expert", game.rules, model=certain).act(game.view(0)) != marry


@pytest.mark.parametrize(
    ("gain", "error", "best", "kept"),
    [
        ([0, -0.1, 0.001], [0, 0.02, 0.002], 0, []),  # nothing worth finding
        ([0, 0.3, 0.05], [0, 0.02, 0.02], 1, []),  # one clear winner
        ([0, 0.3, 0.29, 0.05], [0, 0.02, 0.02, 0.02], 1, [0, 1, 2]),
        ([0, 0, -0.2], [0, 0.1, 0.1], 0, [0, 1]),
        ([0, 0.01, 0], [0, 0.001, 0.1], 1, [0, 1, 2]),  # a small sure gain is not lost while another move is tried
    ],
)
def test_worlds_are_spent_only_on_moves_that_may_still_win(gain, error, best, kept):
    assert np.flatnonzero(contenders(np.array(gain), np.array(error), best)).tolist() == kept


def test_resampling_keeps_worlds_in_proportion():
    kept, weights = resample(np.array([3.0, 0, 1, 0.001]), draws=8)
    assert (kept.tolist(), weights.tolist()) == ([0, 2], [0.75, 0.25])


def test_a_gain_is_paired_and_one_world_is_never_certain():
    luck = np.linspace(0, 0.8, 100)
    gain, error = Playouts(np.array([luck, luck + 0.1]), np.full(100, 0.01)).gains()
    assert (gain[1], error[1] < 0.002) == (pytest.approx(0.1), True)
    assert Playouts(np.array([[0.0], [0.1]]), np.ones(1)).gains().error[1] >= 0.1


def test_any_model_can_be_searched():
    folder = DATA / "release2" / "run"
    agent = mp.load_agent(f"expert,model={folder},worlds=2")
    assert mp.evaluate(agent, "random", matches=2, max_deals=1).a.sha256 == mp.load_agent(folder).sha256
    with pytest.raises(mp.InputError, match="4 players"):
        agent.act(mp.Game(mp.Rules(players=3), forehand=0).view(0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("world=3", "did you mean 'worlds'"),
        ("worlds=0", "from 1 to 1,024"),
        ("evidence=x", "a number"),
        ("model=random", "neither"),
    ],
)
def test_bad_expert_options(options, message):
    with pytest.raises(mp.InputError, match=message):
        mp.load_agent(f"expert,{options}")


@pytest.mark.parametrize(
    ("options", "searches"), [("tricks=2", True), ("tricks=1", False), ("stakes=0.15", True), ("stakes=0.2", False)]
)
def test_search_is_spent_late_and_at_high_stakes(options, searches):
    game, policy = marriage_would_overshoot(), prefers("marry C")
    expert = mp.load_agent(f"expert,worlds=16,{options}", game.rules, model=policy)
    assert (mp.action_text(expert.act(game.view(0))) != "marry C") == searches


def test_by_default_the_early_tricks_cost_one_call_of_the_policy(players):
    rules, calls, searched = mp.Rules(players), [], set()
    policy = mp.PolicyAgent(lambda _, masks: calls.append(1) or np.zeros(masks.shape))
    expert, game = (
        mp.load_agent("expert,worlds=1", rules, model=policy),
        mp.Game(rules, seed=1, scores=[9] * rules.sides),
    )
    while game.deal_number == 0 and not game.winners:
        calls.clear()
        view = game.view(game.turn)
        game.apply(expert.act(view))
        if len(calls) > 1:
            searched.add(rules.hand_size - len(view.tricks))
    assert max(searched) == {4: 5, 3: 7}[players]


def test_a_policy_may_read_the_history_and_return_its_values_too():
    def echo(observations, masks, histories):
        """It likes the card whose id follows the last move's."""
        assert (histories.dtype, histories.shape[1:]) == (np.int64, (68, 2))
        last = histories[np.arange(len(masks)), (histories[:, :, 1] >= 0).sum(axis=1) - 1, 1]
        return -((np.arange(47) - last[:, None]) % 47), np.zeros(len(masks))

    game, policy = play(one_suit_each(), "AC 10D"), mp.PolicyAgent(echo, history=True)
    view = game.view(game.turn)
    assert mp.action_text(policy.act(view)) == "8H"
    assert (
        mp.load_agent("expert,worlds=4,tricks=11,stakes=0", game.rules, model=policy).act(view) in view.legal_actions()
    )
