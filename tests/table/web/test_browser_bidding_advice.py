"""Reviews and advice in a game with an auction. Nothing here depends on how well the model plays."""

import re

import pytest
from browsing import DESKTOP, SIZES, WAITING, fits, in_sight, opened
from playwright.sync_api import expect
from staging import Expert, review_of
from tapping import link, settled

import marjapussi_env as mp

RULES = mp.HuutopussiRules()
OPENING = "game huutopussi; scores 240 60; hand AH 10H KH QH JH AS 10S AD 7C"


def bid_and_played(*bids):
    """A deal in which the person has seat 0, and speaks first."""
    game, actions, agent = mp.Game(RULES, 1, forehand=0), [], mp.load_agent("heuristic", RULES)
    opening = game.clone()
    while not game.deal_number:
        actions.append(bids[len(actions)] if len(actions) < len(bids) else agent.act(game.view(game.turn)))
        game.apply(actions[-1])
    return mp.Record(opening, actions, ["human", *["heuristic"] * 3])


def test_a_match_is_reviewed_from_its_bids_on_and_leads_to_advice_and_back_to_play(browser, server):
    found = bid_and_played("bid 305", "pass", "pass", "pass")
    with opened(browser, server, DESKTOP, review_of(server, found)) as page:
        expect(page.locator("#progress")).to_contain_text("every decision")
        expect(page.locator("#bar")).to_have_text(re.compile(r"You: “I bid 305\.” .*xpert"))
        page.click("#copy-position")
        assert mp.Game.from_position(page.inner_text("#position-text")).phase == "bid"
        page.keyboard.press("Escape")
        for _ in range(4):
            page.click("#next")
        expect(page.locator("#bar")).to_have_text(re.compile(r"North gives \w+\. .*xpert"))
        page.select_option("#viewer", "1")
        expect(page.locator("#bar")).to_have_text("North gives a card.")
        page.select_option("#viewer", "2")
        expect(page.locator("#bar")).to_contain_text("xpert")
        page.click("#advise")
        expect(page.locator("#summary .chip")).to_have_count(4)
        page.go_back()
        page.click("#play-on")
        page.wait_for_selector(WAITING)
        expect(page.locator("#bar")).to_contain_text("Pick 4 cards to give")


@pytest.mark.parametrize("size", SIZES)
def test_each_screen_fits(browser, server, size, tmp_path):
    found = bid_and_played("bid 100", "bid 105", "bid 120", "pass", "bid 305", "pass", "pass")
    address = review_of(server, found)
    expert = Expert(found, {(1, 5): 0.25, (1, 9): 0.04, (1, 14): 0.03})
    with opened(browser, server, SIZES[size], address, before=expert) as page:
        expect(page.locator("#progress")).to_contain_text("3 costly moves")
        for name, move in (("bid", 5), ("give", 9), ("return", 14), ("play", 24), ("score", 99)):
            page.goto(f"{server.url}{address}?move={move}")
            expect(page.locator("#place")).to_have_text(f"Deal 1, {name if name == 'score' else f'move {move}'}")
            expect(page.locator("#progress")).to_contain_text("3 costly moves")
            page.screenshot(path=tmp_path / f"review {name}.png")
            assert fits(page)
            assert in_sight(page, "#bar .verdict" if name == "score" else "#bar > p, #hand")

        page.goto(f"{server.url}advise")
        page.fill("#paste input", f"{OPENING}; forehand 2; moves bid 80 pass")
        page.click("#paste button")
        settled(page)
        expect(page.locator("#unfollowed")).to_contain_text("Huutopussi cannot be followed tap by tap")
        expect(page.locator("#ranking")).to_contain_text("bid 85")
        expect(page.locator("#unranked")).to_contain_text("other bids")
        page.screenshot(path=tmp_path / "advice bid.png")
        assert fits(page)
        assert in_sight(page, "#own-hand .card, #unfollowed, #summary")
        page.goto(server.url + link(f"{OPENING}; moves bid 100 pass pass pass KS QS AC 6D"))
        expect(page.locator("#own-hand .badge")).to_have_count(13)
        page.screenshot(path=tmp_path / "advice return.png")
        assert in_sight(page, "#contract")
        assert fits(page)
