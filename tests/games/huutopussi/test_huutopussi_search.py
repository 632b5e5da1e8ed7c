"""How search reads the hidden cards from the auction, and where it is spent."""

import numpy as np
import pytest
from huutopussi_play import FOUR, every_variant

import marjapussi_env as mp
from marjapussi_env.agents.lookahead import Lookahead, tempered
from marjapussi_env.engine import state as s

ACE, PASS, BID = (mp.action_id(text, FOUR) for text in ("AH", "pass", "bid 150"))


class ShowsTheAce(mp.PolicyAgent):
    """Bids 150 if it holds the ace of hearts, and otherwise passes."""

    def __init__(self):
        super().__init__(lambda _, masks: np.zeros(masks.shape))

    def logits(self, views):
        logits = super().logits(views)
        holds = views.rows[np.arange(len(logits)), s.HANDS + views.seat] >> ACE & 1
        logits[np.arange(len(logits)), np.where(holds, BID, PASS)] += 50
        return logits


def holdings(worlds, weights, players):
    """The chance that each seat holds each card."""
    held = worlds[:, s.HANDS : s.HANDS + players, None] >> np.arange(36) & 1
    return np.average(held, axis=0, weights=weights)


def effective_size(weights):
    return weights.sum() ** 2 / (weights @ weights)


@every_variant
@pytest.mark.parametrize(("call", "chance"), [(BID, 1), (PASS, 0)], ids=["bid", "pass"])
def test_a_call_tells_search_who_holds_a_card(rules, call, chance):
    game = next(game for seed in range(99) if ACE not in (game := mp.Game(rules, seed, forehand=0)).hand(1))
    game.apply(call)
    worlds, weights = Lookahead(ShowsTheAce(), rules).worlds(game.view(1).as_batch(), 72, key=0)
    assert holdings(worlds, weights, rules.players)[0, ACE] == pytest.approx(chance, abs=0.05)


def test_weights_are_tempered_only_when_few_worlds_would_count():
    even = np.linspace(1, 3, 200)
    assert tempered(even) == pytest.approx(even / 2)
    peaked = 1e-200 * np.exp(-np.arange(200.0))
    assert effective_size(peaked / peaked.max()) < 3
    assert 10 <= effective_size(tempered(peaked)) < 15
    assert (np.diff(tempered(peaked)) < 0).all()
    assert tempered(np.array([1e-9])).tolist() == [1]


def test_a_defender_places_the_cards_better_than_by_chance():
    """Untempered weights do worse than equal ones here, since few worlds fit the auction and an unseen exchange."""
    model, errors = mp.load_agent("pretrained", FOUR), []
    lookahead = Lookahead(model, FOUR)
    for seed in range(40):
        game = mp.Game(FOUR, seed)
        while len(game.tricks) < 3:
            game.apply(model.act(game.view(game.turn)))
        view = game.view(((game.declarer or 0) + 1) % 4).as_batch()
        truth = np.array([np.isin(np.arange(36), game.hand(seat)) for seat in range(4)])
        guesses = lookahead.worlds(view, 72, key=seed), (view.worlds(216, seed)[0], None)
        errors.append([np.square(holdings(*guess, 4) - truth).sum() for guess in guesses])
    weighed, uniform = np.mean(errors, axis=0)
    assert weighed < uniform


@every_variant
@pytest.mark.parametrize(("options", "early"), [("stakes=0", set()), ("stakes=0,tricks=11", {"bid", "give"})])
def test_search_is_spent_on_the_declarers_choices_and_on_the_last_tricks(rules, options, early):
    calls, phases, tricks_left = [], set(), set()
    policy = mp.PolicyAgent(lambda _, masks: calls.append(1) or np.zeros(masks.shape))
    expert, game = mp.load_agent(f"expert,worlds=1,{options}", rules, model=policy), mp.Game(rules, 1, forehand=0)
    game.apply(BID)
    while not game.deal_number:
        calls.clear()
        action = expert.act(game.view(game.turn))
        if len(calls) > 1 and game.phase in ("lead", "follow"):
            tricks_left.add(rules.hand_size - len(game.tricks))
        phases |= {game.phase} if len(calls) > 1 and not game.tricks else set()
        game.apply(PASS if game.phase == "bid" else action)
    four = rules.players == 4
    expected = {"return", "raise", *early} if four else {"discard", "raise", *early} - {"give"}
    assert phases - {"lead", "follow"} == expected
    assert max(tricks_left) == (rules.hand_size if early else 5 if four else 7)
