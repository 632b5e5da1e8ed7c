import random

import pytest
from helpers import VARIANTS, legal, talkative, texts, variant_id
from reference import Reference
from reference import texts as reference_texts

import marjapussi_env as mp


@pytest.mark.parametrize("rules", VARIANTS, ids=variant_id)
def test_engine_agrees_with_the_reference_move_for_move(rules):
    seats = range(rules.players)
    for match in range(4):
        seed = 10 * VARIANTS.index(rules) + match
        game, rng = mp.Game(rules, seed), random.Random(seed)
        reference = Reference(rules, game.dealer)
        while not reference.winners:
            reference.deal([texts(game.hand(seat)) for seat in seats], by_club_ace=game.deal_number == 0)
            assert (game.dealer, game.forehand) == (reference.dealer, reference.forehand)
            while not reference.over:
                assert (game.turn, legal(game)) == (reference.turn, reference.legal())
                assert set(texts(game.hand(game.turn))) == reference_texts(reference.hands[game.turn])
                assert [("CDHS"[suit], side) for suit, side in game.marriages] == reference.marriages
                action = talkative(game, rng)
                game.apply(action)
                reference.apply(mp.action_text(action))
            assert (list(game.scores), game.carry) == (reference.scores, reference.carry)
            assert list(game.winners) == reference.winners
        assert game.legal_actions() == []


def test_there_are_72_variants():
    assert len(set(VARIANTS)) == 72
    assert [*mp.Rules.variants(4), *mp.Rules.variants(3)] == VARIANTS
