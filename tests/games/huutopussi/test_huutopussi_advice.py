"""Advice, analysis and reviews of the auction and the exchange. Nothing here depends on how well the model plays."""

import json
import re
from urllib.parse import quote

import numpy as np
import pytest
from huutopussi_play import FOUR, every_variant, texts

import marjapussi_env as mp
from marjapussi_env.table import advice_page
from marjapussi_env.table.adviser import Adviser
from marjapussi_env.table.browser_match import Match
from marjapussi_env.table.reviews import Review
from marjapussi_env.table.roster import Roster

OPENING = "game huutopussi; hand AH 10H KH QH JH AS 10S AD 7C"
GIVING = f"{OPENING}; forehand 2; moves bid 100 pass pass pass"


@pytest.fixture(scope="module")
def roster():
    return Roster(["heuristic"], "pretrained")


def one_deal(rules, bid="bid 305"):
    """The forehand wins the auction with a jump."""
    game, actions, agent = mp.Game(rules, 1, forehand=0), [], mp.load_agent("heuristic", rules)
    opening = game.clone()
    while not game.deal_number:
        actions.append((bid if not actions else "pass") if game.phase == "bid" else agent.act(game.view(game.turn)))
        game.apply(actions[-1])
    return mp.Record(opening, actions)


@pytest.mark.parametrize("agent", ["pretrained", "heuristic", "random"])
def test_advice_in_the_auction_tries_a_pass_the_lowest_bid_and_the_agents_own_move(marjapussi, agent):
    advice = json.loads(marjapussi("advise", OPENING, "--agent", agent, "--worlds", 2, "--json").out)
    tried = {move["move"] for move in advice["moves"]}
    assert {"pass", "bid 60", advice["own_move"]} <= tried
    assert len(tried) < 9


def test_the_command_takes_a_link_and_says_what_it_left_out(marjapussi):
    link = f"http://127.0.0.1:8000/advise?adviser=random#{quote(OPENING)}"
    said = marjapussi("advise", link, "--agent", "heuristic", "--worlds", 2).out
    assert re.search(r"Not tried: 6\d other bids\.", said)


def test_advice_on_an_exchange_names_all_four_cards():
    view = mp.View.from_position(GIVING)
    advice = Adviser(mp.load_agent("heuristic", FOUR), 2).advise(view)
    assert len({advice.moves[0].action, *advice.laid_with} & set(view.hand)) == 4


def test_a_real_game_cannot_be_followed_and_each_way_in_says_so(marjapussi):
    for arguments in (["--game", "huutopussi"], [OPENING, "--follow"]):
        result = marjapussi("advise", *arguments)
        assert (result.status, result.out, "cannot be followed move by move" in result.err) == (2, "", True)
    assert advice_page.step({"position": GIVING, "aside": []})["question"] == "Pick 4 cards to give your partner."
    with pytest.raises(mp.InputError, match="cannot be followed move by move"):
        advice_page.step({"position": OPENING, "move": "pass"})


def test_analysis_judges_a_wild_bid_each_card_of_the_exchange_and_the_raise(marjapussi):
    record = one_deal(FOUR, "bid 415")
    phases = [game.phase for game, _ in record.replay()]
    decisions = list(mp.analyze(record, [0], worlds=2))
    assert [phases[each.move - 1] for each in decisions[:6]] == ["bid", *["return"] * 4, "raise"]
    assert decisions[0].to_dict()["played"] == "bid 415"
    mp.write_records("deal.jsonl", [record])
    table = marjapussi("analyze", "deal.jsonl", "--seat", 0, "--worlds", 2).out
    assert len(re.findall(r"% +return \w+", table)) == 4
    assert len(table.split("─\n")[1].split("\n\n")[0].splitlines()) == len(decisions)


@every_variant
def test_a_defender_is_sent_no_card_of_the_exchange_in_a_review_or_on_playing_on(roster, rules):
    review = Review(one_deal(rules), roster.model(rules))
    games = [game for game, _ in review.record.replay()]
    last = max(index for index, game in enumerate(games) if game.phase in ("return", "discard"))
    known = {*texts(games[0].hand(1)), *texts(games[0].widow)}
    match = Match.from_review(roster, review, {"deal": 1, "move": last, "seat": 1}, 0)
    before_play = [each for each in match.opening()["scenes"] if not each["trick"]["cards"]]
    for sent in (review.scenes(1, 1)[: last + 2], before_play):
        assert set(re.findall(r"\b(?:10|[6-9JQKA])[CDHS]\b", json.dumps(sent))) <= known
    for scene, game in zip(review.scenes(1, None), games[: last + 2], strict=False):
        assert np.array_equal(mp.Game.from_position(scene["position"]).view(0).observation, game.view(0).observation)
