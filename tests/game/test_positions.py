import json
import random

import numpy as np
import pytest
from helpers import DATA, FOUR, VARIANTS, positions, talkative, variant_id

import marjapussi_env as mp
from marjapussi_env.game.played import finished_deal

LINE = "v1; players 4; deck 28; scores 8 10; forehand 0; seat 0; hand KC 10C AC KD AD 8H 8S; moves AC 8C 9C JC"
TALK = " ask whole no ask half D yes"


def assert_reads_back(game, seed, seat):
    text, view = game.position(), game.view(seat)
    assert np.array_equal(mp.Game.from_position(text, seed).row, game.row), text
    assert np.array_equal(mp.View.from_position(view.position()).row, view.row), view.position()


@pytest.mark.parametrize("rules", VARIANTS[::7], ids=variant_id)
def test_a_match_with_given_scores_and_a_carry_reads_back_word_for_word(rules):
    seed = VARIANTS.index(rules)
    game, rng = mp.Game(rules, seed, scores=[seed % 2 * 9] * rules.sides, carry=seed % 3), random.Random(seed)
    while not game.winners and game.deal_number < 2:
        assert_reads_back(game, seed, rng.randrange(rules.players))
        game.apply(talkative(game, rng))
    while not game.winners:
        if not game.moves:
            assert_reads_back(game, seed, 0)
        game.apply(talkative(game, rng))
    for seat in range(rules.players):
        assert_reads_back(game, seed, seat)


def test_a_forfeited_match_reads_back(rules):
    env = mp.env(rules, on_illegal="forfeit")
    env.reset(seed=1, options={"scores": [3] * rules.sides, "carry": 2})
    env.step(env.game.legal_actions()[0])
    env.step(46)
    assert_reads_back(env.game, 1, 2)
    assert mp.Game.from_position(env.game.position()).winners == env.game.winners != ()


def test_after_a_whole_deal_a_game_deals_again_and_a_view_shows_the_score(rules):
    before = [game.clone() for game in positions(rules, seed=3)][-1]
    finished = finished_deal(before, *before.legal_actions())
    before.apply(*before.legal_actions())
    assert mp.Game.from_position(finished.position(), 3).position() == before.position()
    view = mp.View.from_position(finished.view(1).position())
    assert (view.phase, view.last_deal, view.scores) == ("over", before.last_deal, before.scores)
    with pytest.raises(mp.InputError, match="AC, cannot be: the deal is over"):
        mp.View.from_position(f"{view.position()} AC")


def test_a_games_text_gives_a_view_but_not_the_other_way_round():
    game = mp.View.from_position(LINE).sample(0)
    assert mp.View.from_position(game.position()).position() == LINE
    assert mp.View.from_position(f"{game.position()}; seat 2").hand == game.hand(2)
    with pytest.raises(mp.InputError, match="only seat 0's hand"):
        mp.Game.from_position(LINE)


@pytest.mark.parametrize(
    "typed",
    [
        (LINE + TALK).upper(),
        (LINE + TALK).replace("8H", "8\u2764\ufe0f").replace("KC 10C AC", "♣K ♣10 CA").replace("9C", "♣\ufe0f9"),
        *((LINE + TALK).replace("8 10", scores) for scores in ("8-10", "8–10", "8 - 10", "8:10", "8/10")),
        *(f"{left}{LINE}{TALK}{right}\n" for left, right in ('""', "''", "``", "“”", ('("', '")'))),
        (LINE + TALK).lower().replace(";", ""),
        "deck=28; hand: a♣, TC, K♣\ufe0f, 8 ♠, kd, ad, 8♡; scores 8,10\n"
        "moves ac,8c,9c,jc, Ask whole, No, ask half ♦, yes;\r\n",
        "\ufeffV1 must-trump on deck 28 scores 8 10 dealer 3 hand AC 10C KC KD AD 8H 8S moves AC 8C 9C JC"
        + TALK.replace("D", "diamonds"),
    ],
)
def test_text_is_read_as_people_type_it(typed):
    assert mp.View.from_position(typed).position() == LINE + TALK


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (None, "a position is a line of text"),
        ("", "either one hand or all hands"),
        (LINE + " " * 2000, "at most 2,000 characters"),
        (LINE.replace("v1", "v2"), "upgrade marjapussi-env"),
        (LINE.replace("v1", "v0"), "no position version 0"),
        (LINE.replace("scores", "score"), "did you mean 'scores'"),
        (LINE.replace("8 10", "8 12"), "from 0 to 11, not 12"),
        (LINE.replace("8 10", "8 -10"), "from 0 to 11, not -10"),
        (LINE.replace("KC", "6"), "'6', which is not a card; write its rank and suit"),
        (LINE.replace("8 10", "8"), "scores must have 2 entries"),
        (LINE.replace("seat 0", "seat 0 1"), "seat takes one value"),
        (LINE.replace("seat 0", "seat four"), "seat must be a whole number"),
        (LINE.replace("deck 28", "deck 52"), "deck must be 28, 32 or 36"),
        (LINE.replace("KC ", ""), "the hand as dealt must have 7 cards, not 6"),
        (LINE.replace("KC", "AC"), "AC is dealt twice"),
        (LINE + "; seat 1", "gives seat twice"),
        (LINE + "; widow QS", "the widow must have 0 cards"),
        (LINE + "; last 8 10/1 1/-/0/1/0/-", "does not lead to these scores"),
        (LINE + "; last 7 9/1 1/-/0/1/0", "last is damaged"),
        (LINE + "; forfeit maybe", "forfeit takes yes or no"),
        (LINE + " marry", "move 5: 'marry' is not an action"),
        (mp.Game(FOUR, forehand=0).position() + "; moves yes", "move 1, yes by seat 0, cannot be: no question"),
        (mp.Game(FOUR, forehand=0).position() + "; moves ??", "no card is face down"),
    ],
)
def test_bad_text_is_refused_with_its_cause(text, why):
    with pytest.raises(mp.InputError, match=why):
        mp.View.from_position(text)


def test_damaged_text_is_read_or_refused_and_never_crashes(rules):
    rng, read = random.Random(0), 0
    for game in positions(rules, seed=6, deals=2):
        for words in (game.position().split(), game.view(0).position().split()):
            words[rng.randrange(len(words))] = rng.choice([*words, "", "-1", "9" * 40, "/", "yes"])
            try:
                text = mp.View.from_position(" ".join(words)).position()
            except mp.InputError:
                continue
            assert mp.View.from_position(text).position() == text
            read += 1
    assert read > 2


def facts_of(position):
    names = ("scores", "carry", "deal_number", "dealer", "turn", "phase", "winners", "widow", "discards", "last_deal")
    tallies = [getattr(position.last_deal, name, None) for name in ("mattis", "court_points", "tricks")]
    return {name: getattr(position, name) for name in names} | {"legal": position.legal_actions(), "tallies": tallies}


def test_version_1_still_reads():
    for line in (DATA / "positions_v1.jsonl").read_text(encoding="utf-8").splitlines():
        stored = json.loads(line)
        kind = mp.Game if "; hands " in stored["position"] else mp.View
        read = kind.from_position(stored.pop("position"))
        assert json.loads(json.dumps(facts_of(read))) == stored
