import random
from collections import Counter

from huutopussi_play import (
    FOUR,
    GERMAN,
    THREE,
    every_variant,
    legal,
    lopsided_hands,
    modest,
    passing,
    reference_of,
    texts,
    uniform,
)

import marjapussi_env as mp

EVERYWHERE = {
    *("all pass", "highest bid", "raise", "no raise", "talk or lead: marry", "trumps change", "points scored"),
    *("contract made", "contract lost", "declarer without a trick", "no trick and no declarer"),
    *("Porvoo, contract made", "Porvoo, contract lost", "Porvoo after a raise"),
    *("declarer wins", "declarer wins with a lower score", "another side wins", "highest of several wins"),
    *("tie above 500", "exactly 500"),
}
FINNISH = {"barred side skipped", "auction of the barred", "all sides below 0"}
PARTNERS = {
    *("a given card returned", "talk or lead: ask whole", "answer whole: marry", "answer whole: no"),
    *("talk or lead: ask half", "answer half: yes", "answer half: no"),
}
CASES = {
    FOUR: EVERYWHERE | FINNISH | PARTNERS,
    THREE: EVERYWHERE | FINNISH,
    GERMAN: EVERYWHERE | PARTNERS | {"last word: marry", "last word: no"},
}


def check_fields(game, reference):
    assert [set(texts(game.hand(seat))) for seat in range(reference.players)] == reference.hands
    assert game.hand_sizes == tuple(map(len, reference.hands))
    assert (game.declarer, game.bid, game.contract) == (reference.declarer, reference.bid, reference.contract)
    assert [("CDHS"[suit], side) for suit, side in game.marriages] == reference.marriages
    assert game.trumps == (reference.trumps and "CDHS".index(reference.trumps))
    assert [(seat, *texts([card])) for seat, card in game.trick] == reference.trick
    assert [(seat, *texts([call])) for seat, call in game.auction] == reference.calls
    assert game.trick_winners == reference.takers
    for field in ("given", "returned", "discards"):
        assert sorted(texts(getattr(game, field))) == sorted(getattr(reference, field))


def compare_deal(game, policy, rng):
    """Play the game's deal in step with the reference, and return the cases that it met."""
    reference, forehand = reference_of(game), game.forehand
    while reference.phase != "over":
        options = reference.legal()
        assert (game.turn, legal(game)) == (reference.turn, options)
        if rng.random() < 0.05:
            check_fields(game, reference)
        action = policy(options, rng)
        game.apply(action)
        reference.apply(action)
    result = game.last_deal
    assert list(result.points) == reference.points()
    assert (list(game.scores), list(game.winners)) == (reference.scores, reference.winners)
    assert (result.declarer, result.bid, result.contract) == (reference.declarer, reference.bid, reference.contract)
    assert result.made == (None if reference.declarer is None else "contract made" in reference.cases)
    assert bool(result.porvoo) == any(case.startswith("Porvoo") for case in reference.cases)
    if game.winners:
        assert game.legal_actions() == []
    else:
        assert game.forehand == (forehand + 1) % reference.players
    return reference.cases


def matches(rules, rng):
    for policy in (uniform, modest, modest, modest, passing):
        for seed in range(4):
            game = mp.Game(rules, rng.getrandbits(32), scores=[rng.choice([-60, 0, 300]) for _ in range(rules.sides)])
            while game.deal_number < 3 + seed and not game.winners:
                yield compare_deal(game, policy, rng)


def lopsided_deals(rules, rng):
    for policy in [uniform, modest, modest, passing] * 15:
        yield compare_deal(mp.Game(rules, rng.getrandbits(32), hands=lopsided_hands(rules, rng)), policy, rng)


def close_finishes(rules, rng):
    """Each deal is played twice, the second time from scores that bring the sides to about 500 together."""
    for policy in [modest, modest, passing] * 15:
        seed = rng.getrandbits(32)
        trial = mp.Game(rules, seed)
        yield compare_deal(trial, policy, random.Random(seed))
        scores = [min(500, rng.choice([500, 505, 505, 510]) - gain) for gain in trial.scores]
        yield compare_deal(mp.Game(rules, seed, scores=scores), policy, random.Random(seed))


@every_variant
def test_engine_agrees_with_the_reference_move_for_move_in_every_case(rules):
    rng = random.Random(0)
    met = Counter(
        case for deals in (matches, lopsided_deals, close_finishes) for met in deals(rules, rng) for case in met
    )
    assert set(met) == CASES[rules], met
