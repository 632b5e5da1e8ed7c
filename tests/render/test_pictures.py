import io
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import play, positions
from scenarios import asking, three_after_first_trick

import marjapussi_env as mp
from marjapussi_env.render.text import position_text


def test_every_move_of_a_deal_changes_the_picture(rules):
    pictures = [mp.picture(game.view(0)).svg() for game in positions(rules, seed=2)]
    assert len(set(pictures)) == len(pictures)


def test_svg_needs_no_font_and_nothing_from_outside():
    picture = mp.picture(play(asking(), "ask whole, no, ask half D, yes"))
    elements = list(ElementTree.parse(io.StringIO(picture._repr_svg_())).iter())
    assert {element.tag.partition("}")[2] for element in elements} == {"svg", "defs", "path", "rect", "use"}
    links = {value for element in elements for name, value in element.attrib.items() if name.endswith("href")}
    assert links == {"#" + element.get("id") for element in elements if element.get("id")}


def test_the_environment_draws_open_cards_or_one_seat(rules):
    frames = []
    for seat in (None, 1):
        env = mp.env(rules, render_mode="rgb_array", render_seat=seat)
        env.reset(seed=1)
        frames.append(env.render())
        assert np.array_equal(frames[-1], mp.picture(env.game if seat is None else env.game.view(seat)).rgb_array())
    assert (frames[0].shape, frames[0].dtype) == ((608, 960, 3), np.uint8)
    open_cards, one_hand = ((frame > 240).all(axis=2).mean() for frame in frames)
    assert open_cards > 1.5 * one_hand > 0.05


def test_the_end_of_a_match_can_be_drawn(rules):
    game = mp.Game(rules, scores=[11] * rules.sides)
    while not game.winners:
        game.apply(game.legal_actions()[0])
    assert "Match won by" in position_text(game)
    assert mp.picture(game).svg() != mp.picture(game.view(1)).svg()


def test_text_shows_what_the_seat_knows():
    game = play(three_after_first_trick(), "8H, marry S, QS")
    assert position_text(game.view(1)).splitlines() == [
        "Deal 1, dealt by seat 2. Seat 1 to play.",
        "  Scores     seat 0: 0, seat 1: 0, seat 2: 0",
        "  Trumps     spades (seat 0)",
        "  Seat 0     7 cards  [1 trick]",
        "  Seat 1*    JC  JD 9D 8D  JH 9H  JS 9S",
        "  Seat 2     8 cards",
        "  Last trick AC (seat 0), 8C (seat 1), 9C (seat 2); to seat 0",
        "  Said       marry S (seat 0)",
        "  Trick      QS (seat 0)",
    ]
    assert "Discards   8H" in position_text(game)


def test_only_a_game_a_view_or_a_record_has_a_picture():
    with pytest.raises(mp.InputError, match="a Game, a View or a Record"):
        mp.picture(mp.env())


@pytest.mark.parametrize("rules", [mp.Rules(), mp.HuutopussiRules()], ids=lambda rules: rules.game)
@pytest.mark.parametrize("max_deals", [1, 200])
def test_a_notebook_shows_games_views_and_records(rules, max_deals):
    (record,) = mp.collect("heuristic", rules, matches=1, max_deals=max_deals, workers=1)
    *_, (game, last_card) = record.replay()
    things = [game, game.view(1), record]
    assert len({each._repr_svg_() for each in things} & {mp.picture(each).svg() for each in things}) == 3
    game.apply(last_card)
    assert (record._repr_svg_() == game._repr_svg_()) == bool(record.winners)  # otherwise the game has dealt again
