import pytest
from helpers import some_views

import marjapussi_env as mp
from marjapussi_env.engine import state as s
from marjapussi_env.game.rows import field_of, finished_deal, row_of, rows_of


def test_readers_cannot_change_a_row(rules):
    game, views = mp.Game(rules), some_views(rules)
    for row in (row_of(game), row_of(game.view(0)), rows_of(views)[0]):
        with pytest.raises(ValueError, match="read-only"):
            row[s.CARRY] = 5
    field_of(views, s.CARRY)[:] = 5
    assert views[0].carry == 0
    game.apply(game.legal_actions()[0])
    assert row_of(game)[s.MOVE_COUNT] == 1


def test_a_finished_deal_is_scored_and_not_dealt_again(rules):
    game = mp.Game(rules)
    while sum(game.hand_sizes) > 1:
        game.apply(game.legal_actions()[0])
    finished = finished_deal(game, *game.legal_actions())
    game.apply(*game.legal_actions())
    assert (finished.phase, finished.deal_number, game.deal_number) == ("over", 0, 1)
    assert finished.last_deal == game.last_deal
