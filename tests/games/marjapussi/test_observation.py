from itertools import pairwise

import numpy as np
import pytest
from helpers import VARIANTS, field, play, positions, texts, variant_id
from scenarios import asking, hearts_are_trumps, three_after_first_trick

import marjapussi_env as mp

PHASES = ["lead", "follow", "discard", "declare", "answer whole", "after no", "answer half", "over"]
COURTS = {4: 2, 5: 3, 6: 4}


def marks(members, size):
    return [int(index in members) for index in range(size)]


def expected_fields(view):
    """The observation, worked out again from the view's readable fields."""
    rules, moves = view.rules, view.moves
    seats = [(view.seat + place) % rules.players for place in range(rules.players)] + [None] * (4 - rules.players)
    sides = [(view.side + place) % rules.sides for place in range(rules.sides)] + [None] * (3 - rules.sides)
    tricks = [trick for trick in [*view.tricks, view.trick] if trick]
    plays = [play for trick in tricks for play in trick]
    won = {side: view.won(side) + (view.discards if side == view.side else []) for side in range(rules.sides)}
    points = {side: sum((1 if n else 2) for n, each in enumerate(view.marriages) if each.side == side) for side in won}
    last = moves[-1].action if moves else 0
    just_married = 36 <= last < 40 or last == 46
    said = list(pairwise(moves))

    def per(places, value, size=1):
        return np.concatenate([np.zeros(size) if each is None else np.ravel(value(each)) for each in places])

    def at(seat):
        return per(seats, lambda each: each == seat)

    def shown_halves(seat):
        shown = set()
        for index, (mover, action) in enumerate(moves):
            if mover == seat and (41 <= action < 45 or action == 46):
                shown.add((moves[index - 1].action if action == 46 else action) - 41)
            elif mover == seat and action < 36 and action % 9 in (5, 6):
                shown.discard(action // 9)
        return shown

    def needs(side):
        needed = 12 - view.scores[side] - points[side]
        return marks([needed if needed >= 0 else 13], 14)

    return {
        "hand": marks(view.hand, 36),
        "unseen": marks(view.unseen, 36),
        "trick": marks([card for _, card in view.trick], 36),
        "leads": marks([trick[0].action for trick in tricks], 36),
        "discards": marks(view.discards, 36),
        "played": per(seats, lambda seat: marks([card for who, card in plays if who == seat], 36), 36),
        "lacks": per(seats, lambda seat: marks(set(view.lacks(seat)) & set(view.unseen), 36), 36),
        "won": per(sides, lambda side: marks(won[side], 36), 36),
        "heading": marks(view.heading, 36),
        "trumps": marks([view.trumps], 4),
        "suit_led": marks([card // 9 for _, card in view.trick[:1]], 4),
        "suit_due": marks([each.suit for each in view.marriages[1:][-1:] if just_married], 4),
        "suit_asked": marks([last - 41], 4),
        "named": per(seats, lambda seat: marks([action - 36 for who, action in moves if who == seat], 4), 4),
        "asked_half": per(seats, lambda seat: marks([action - 41 for who, action in moves if who == seat], 4), 4),
        "holds_half": per(seats, lambda seat: marks(shown_halves(seat), 4), 4),
        "married": per(sides, lambda side: marks([suit for suit, by in view.marriages if by == side], 4), 4),
        "phase": marks([PHASES.index(view.phase)], 8),
        "turn": at(view.turn),
        "leader": at(view.trick[0].seat if view.trick else [view.forehand, *view.trick_winners][-1]),
        "winning": at(view.winning),
        "forehand": at(view.forehand),
        "taker": at(view.taker),
        "asked_whole": per(seats, lambda seat: (seat, 40) in moves),
        "denied_whole": per(
            seats, lambda seat: any(asked.action == 40 and reply == (seat, 45) for asked, reply in said)
        ),
        "hand_sizes": per(seats, lambda seat: view.hand_sizes[seat]),
        "has_trick": per(sides, lambda side: bool(view.won(side))),
        "mattis": per(sides, lambda side: sum(card % 9 >= 7 for card in won[side])),
        "court_points": per(sides, lambda side: sum(COURTS.get(card % 9, 0) for card in won[side])),
        "card_points": per(sides, lambda side: sum({**COURTS, 7: 10, 8: 11}.get(card % 9, 0) for card in won[side])),
        "marriage_points": per(sides, points.get),
        "scores": per(sides, lambda side: view.scores[side]),
        "needs": per(sides, needs, 14),
        "carry": [view.carry],
        "players": marks([rules.players - 3], 2),
        "deck": marks([(28, 32, 36).index(rules.deck)], 3),
        "counting": marks([("mattis", "points", "simple").index(rules.counting)], 3),
        "must_trump": [rules.must_trump],
        "ace_spade_lead": [rules.ace_spade_lead],
    }


@pytest.mark.parametrize("rules", VARIANTS[::5], ids=variant_id)
def test_every_field_says_what_the_view_says(rules):
    space = mp.env(rules).observation_space("player_0")["observation"]
    for number, game in enumerate(positions(rules, seed=VARIANTS.index(rules), deals=3)):
        view = game.view(number % rules.players)
        observation, expected = view.observation, expected_fields(view)
        assert expected.keys() == mp.observation_layout().keys()
        for name, values in expected.items():
            assert field(observation, name).tolist() == list(values), name
        assert space.contains(observation)


def test_a_card_shows_what_would_have_been_played_instead():
    game = play(hearts_are_trumps(), "9S AH AS 8H")
    assert set(texts(game.lacks(1))) == {"8S", "JS", "QS", "KS", "10S", "KH", "QH"}
    game = play(hearts_are_trumps(), "8D 9D 8S")
    assert {"AD", "JD", "AH", "8H"} < set(texts(game.lacks(2)))


def test_answers_show_what_the_partner_lacks():
    assert texts(play(asking(), "ask whole, no, ask half C, no").lacks(2)) == ["QC", "KC"]
    assert "QD" in texts(play(asking(), "ask whole, no, KD").lacks(0))


def test_history_is_relative_padded_and_hides_discards():
    game = play(three_after_first_trick(), "8H")
    history = game.view(1).history
    assert (history.dtype, history.shape) == (np.int8, (68, 2))
    assert history[:5].tolist() == [[2, 8], [0, 2], [1, 3], [2, 47], [-1, -1]]
    assert game.view(0).history[3].tolist() == [0, mp.action_id("8H")]


def test_the_carry_saturates():
    assert field(mp.Game(carry=1000).view(0).observation, "carry").tolist() == [12]


def test_a_view_is_a_snapshot_with_no_moves_off_turn(rules):
    game = mp.Game(rules)
    mover, other = game.view(game.turn), game.view((game.turn + 1) % rules.players)
    assert np.flatnonzero(mover.action_mask).tolist() == mover.legal_actions() == game.legal_actions()
    assert (other.legal_actions(), other.action_mask.any()) == ([], False)
    game.apply(game.legal_actions()[0])
    assert (mover.moves, len(mover.hand)) == ([], rules.hand_size)


def test_the_layout_tiles_the_observation():
    slices = list(mp.observation_layout().values())
    assert [each.start for each in slices] == [0, *(each.stop for each in slices[:-1])]
    assert (slices[-1].stop, mp.OBSERVATION_VERSION) == (len(mp.Game().view(0).observation), 1)
