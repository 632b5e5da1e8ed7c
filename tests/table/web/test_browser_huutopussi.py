"""Bidding, the exchange and the score sheet in Chromium. Screenshots are left in each test's temporary folder."""

import re

import pytest
from browsing import DESKTOP, PHONE, SIZES, WAITING, fits, hand, in_sight, moves_sent, opened
from playwright.sync_api import expect
from serving import a_move
from staging import at_last_card, match_at

FINNISH = {"game": "huutopussi"}
THREE, GERMAN = {**FINNISH, "players": 3}, {**FINNISH, "style": "german"}


def outbid(state):
    """A move that stays in the auction, and otherwise the usual one."""
    if state["scenes"][-1]["auction"]["open"]:
        return {"action": state["choices"]["calls"][1]["action"], "after": state["after"]}
    return a_move(state)


def task(text):
    return lambda state: text in state["choices"]["task"]


def test_a_near_bid_is_one_tap_any_other_two_and_the_auction_stays(browser, server):
    address, _ = match_at(server, task("Bid the points"), **FINNISH)
    with opened(browser, server, PHONE, address) as page:
        expect(page.locator("#bar button")).to_have_text(["Pass", "60", "65", "70", "75", "Bid 80"])
        assert page.locator("#jump option").all_inner_texts() == list(map(str, range(80, 421, 5)))
        sent = moves_sent(page)
        page.keyboard.press("ArrowUp")
        expect(page.locator("#jump-call")).to_have_text("Bid 85")
        page.select_option("#jump", "420")
        assert sent() == []
        page.dblclick("#jump-call")
        expect(page.locator("#contract")).to_have_text("Winning bid 420 You")
        expect(page.locator("#auction")).to_contain_text("You 420")
        assert sent() == ["bid 420"]


def test_cards_are_picked_changed_and_confirmed_together(browser, server):
    address, state = match_at(server, task("give back"), outbid, **FINNISH)
    with opened(browser, server, PHONE, address) as page:
        page.wait_for_selector("#confirm")
        cards, sent = hand(page), moves_sent(page)
        marked = page.eval_on_selector_all("#hand .card:has(.received)", "all => all.map(each => each.dataset.action)")
        assert (len(cards), marked) == (13, state["scenes"][-1]["exchange"][0]["cards"])
        for card in cards[:3]:
            page.click(f"#hand [data-action='{card}']")
        page.click("#confirm", force=True)
        page.dblclick(f"#hand [data-action='{cards[3]}']")
        page.click(f"#hand [data-action='{cards[4]}']")
        expect(page.locator("#why")).to_contain_text("Put one back")
        for card in (cards[0], cards[4]):
            page.click(f"#hand [data-action='{card}']")
        page.keyboard.press("h")
        expect(page.locator("#hand .badge")).to_have_count(4)
        assert sent() == []
        page.dblclick("#confirm")
        expect(page.locator("#why")).to_contain_text("raise")
        assert (sent(), hand(page)) == ([" ".join(cards[1:5])], [cards[0], *cards[5:]])


def test_a_barred_player_is_told_why_and_the_score_sheet_goes_below_0(browser, server):
    address, _ = match_at(server, task("after all"), scores=[-400, 0, 0], **THREE)
    with opened(browser, server, PHONE, address) as page:
        expect(page.locator("#barred")).to_have_text("You are below 0, and may bid only if all the others pass.")
        expect(page.locator("#auction")).to_contain_text("You barred, below 0")
        page.select_option("#jump", "420")
        page.click("#jump-call")
        for place in range(3):
            page.locator(".pickable").nth(place).click()
        page.click("#confirm")
        while not page.wait_for_selector(WAITING).evaluate("node => node.closest('dialog')"):
            page.locator(WAITING).first.click()
        own = page.locator("#score .account").first
        *parts, points = map(int, own.locator(".count td:last-child").all_inner_texts())
        assert sum(parts) == points
        expect(page.locator("#score .verdict")).to_have_text(f"You lost the contract of 420, with {points}.")
        expect(page.locator("#score .sheet tbody tr")).to_have_text(re.compile(r"^1 You lost 420\W420 \W820"))
        assert page.locator("#score .sheet .debt").first.inner_text() == "\N{MINUS SIGN}820"


def test_the_lobby_and_the_rules_follow_the_game_that_is_chosen(browser, server):
    with opened(browser, server, DESKTOP) as page:
        page.click("#games :text('Huutopussi')")
        page.select_option("[name=table]", "german")
        page.reload()
        expect(page.locator("h1")).to_have_text("Huutopussi")
        expect(page.locator("#variant-choices")).to_be_hidden()
        page.click("#learn")
        expect(page.locator("#rules")).to_contain_text("from 120 to 420")
        page.keyboard.press("Escape")
        page.click("#deal")
        expect(page.locator("#variant")).to_contain_text("German style")


@pytest.fixture(scope="module")
def screens(server):
    """The address and the state of a match at each of the fullest screens."""

    def may_ask(state):
        return len(state["choices"]["calls"]) >= 5 and state["choices"]["cards"]

    def married_twice(state):
        return len(state["scenes"][-1]["marriages"]) > 1

    return {
        "auction": match_at(server, lambda state: len(state["scenes"][-1]["auction"]["calls"]) > 6, outbid, **FINNISH),
        "barred": match_at(server, task("after all"), scores=[-120, 240, -65], **THREE),
        "exchange": match_at(server, task("give back"), outbid, **FINNISH),
        "discard": match_at(server, task("discard"), outbid, **THREE),
        "raise": match_at(server, task("raise"), outbid, **GERMAN),
        "questions": match_at(server, may_ask, outbid, **GERMAN),
        "marriages": match_at(server, married_twice, **FINNISH),
    }


@pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)
def test_what_a_bidder_needs_is_in_sight(browser, server, screens, size, tmp_path):
    with opened(browser, server, size) as page:
        page.evaluate("localStorage.setItem('hints', 'on')")
        for name, (address, state) in screens.items():
            page.goto(server.url + address)
            page.wait_for_selector(f"#why:text('{state['choices']['task']}')")
            page.wait_for_selector("#chance")
            page.screenshot(path=tmp_path / f"{name}.png")
            assert fits(page), name
            assert in_sight(page, "#hand .card, #bar :is(button, select), #why, #chance, #barred"), name
            assert in_sight(page, "#contract, .marriage, #auction, .auction, .long .here"), name
        page.goto(server.url + match_at(server, at_last_card, scores=[0, 0, 500], **THREE)[0])
        page.wait_for_selector("#hand .card:only-child")
        page.click("#hand button")
        page.wait_for_selector("#score[open]")
        page.screenshot(path=tmp_path / "score.png")
        assert fits(page)
        assert in_sight(page, "#score button, #score .verdict")
