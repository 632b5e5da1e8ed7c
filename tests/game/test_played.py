import marjapussi_env as mp
from marjapussi_env.game.played import finished_deal


def test_a_finished_deal_is_scored_and_not_dealt_again(rules):
    game = mp.Game(rules)
    while sum(game.hand_sizes) > 1:
        game.apply(game.legal_actions()[0])
    finished = finished_deal(game, *game.legal_actions())
    game.apply(*game.legal_actions())
    assert (finished.phase, finished.deal_number, game.deal_number) == ("over", 0, 1)
    assert finished.last_deal == game.last_deal
