"""The page on a phone and with a screen reader. Screenshots are left in each test's temporary folder."""

import re

import pytest
from browsing import DESKTOP, SIZES, WAITING, fits, in_sight, opened
from playwright.sync_api import expect
from staging import Expert, at_last_card, free_moves, longest_talk, match_at, record, review_of

import marjapussi_env as mp

CARD = r"(\d+|jack|queen|king|ace) of (clubs|diamonds|hearts|spades)"
each_size = pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)


@pytest.fixture
def shoot(tmp_path):
    def take(page, name):
        page.screenshot(path=tmp_path / f"{name}.png")
        assert fits(page), name

    return take


@each_size
def test_a_review_stays_still_and_shows_the_move_that_is_tapped(browser, server, size, shoot):
    found, answer = longest_talk(deals=2, agents=["human", "pretrained", "runs/a-long-name/first", "heuristic"])
    after_lead = next(place for place in free_moves(found) if place >= (1, answer + 2))
    expert = Expert(found, {(1, answer - 1): 0.2, after_lead: 0.1}, slow=True)
    address = f"{review_of(server, found, found)}?move={answer - 1}"
    with opened(browser, server, size, address, ["status of 400"], expert) as page:

        def layout():
            return [page.locator(each).bounding_box() for each in ("#hand", "#viewer", "#costly", "#graph")]

        page.wait_for_selector("#hand .card")
        page.locator("#graph").scroll_into_view_if_needed()
        before = layout()
        expert.finish()
        expect(page.locator("#progress")).to_contain_text("every decision")
        expect(page.locator("#bar")).to_contain_text("Costly")
        assert layout() == before
        shoot(page, "tools")

        page.locator("#costly button").last.click()
        expect(page.locator("#place")).to_have_text("Deal {}, move {}".format(*after_lead))
        assert in_sight(page, "#bar p, .card.chosen")
        page.goto(f"{server.url}{address.partition('?')[0]}?move={answer + 2}")
        expect(page.locator("#place")).to_have_text(f"Deal 1, move {answer + 2}")
        page.click("#next-costly")
        expect(page.locator("#bar")).to_contain_text("Costly")
        shoot(page, "costly")
        for _ in range(3):
            page.click("#next")
        expect(page.locator("#place")).to_have_text(f"Deal 1, move {answer + 2}")
        shoot(page, "talk")
        assert in_sight(page, ".centre .card, #bar p, .bubble:visible, #talk p:visible")

        page.fill("#match-number", "3")
        page.locator("#graph").scroll_into_view_if_needed()
        page.keyboard.press("Enter")
        page.wait_for_selector("#notice")
        shoot(page, "error")
        assert in_sight(page, "#notice")


@each_size
def test_every_screen_fits(browser, server, size, shoot):
    with opened(browser, server, size, before=Expert()) as page:
        page.click("summary")
        shoot(page, "lobby")
        page.click("#open-rules")
        page.wait_for_selector("#rules h3")
        page.locator("#rules p").last.scroll_into_view_if_needed()
        shoot(page, "rules")
        assert in_sight(page, "#rules button")
        page.evaluate("localStorage.setItem('hints', 'on')")
        for name, reached, players in (
            ("widow", lambda state: state["choices"]["pick"], 3),
            ("ask", lambda state: "ask whole" in str(state["choices"]["calls"]) and state["after"] == 4, 4),
            ("last card", at_last_card, 3),
        ):
            address, state = match_at(server, reached, players=players)
            page.goto(server.url + address)
            page.wait_for_selector(f"#why:text('{state['choices']['task']}')")
            page.wait_for_selector(".badge")
            shoot(page, name)
            assert in_sight(page, "#felt button, #why, #chance, .marriages")
        page.click(WAITING)
        page.wait_for_selector("#score[open]")
        shoot(page, "score")
        assert in_sight(page, "#score button")
        page.goto(server.url + review_of(server, record(mp.Rules(3))) + "?move=4")
        page.wait_for_selector("#next")
        shoot(page, "review of three")
        page.click("#next-deal")
        page.wait_for_selector("#bar .account")
        shoot(page, "review score")


def test_announcements_name_the_suits(browser, server):
    address, _ = match_at(server, lambda state: state["choices"]["refused"] and state["scenes"][-1]["trick"]["cards"])
    with opened(browser, server, DESKTOP, address, before=Expert()) as page:
        said = page.locator("#spoken")
        expect(said).to_contain_text("Play a card")
        page.locator("button.refused").first.press("Enter")
        expect(said).to_have_text(re.compile(rf"^Not {CARD} now: "))
        page.evaluate("window.held = []")
        page.locator("button.legal").first.click()
        expect(said).to_have_text(re.compile(rf"^You: {CARD}\."))
        page.goto(server.url + review_of(server, record()))
        expect(said).to_have_text(re.compile(rf"^Deal 1, move 1\. Seat \d plays {CARD}\.$"))
