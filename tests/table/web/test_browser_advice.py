"""The advice page, beside a real game that `Game` stands in for."""

import numpy as np
import pytest
from browsing import PHONE, SIZES, fits, in_sight, opened
from helpers import FOUR, THREE, positions, texts
from playwright.sync_api import expect
from tapping import EARLY, HAND, changing, link, quick, settled, shown, tap, tappable

import marjapussi_env as mp


@pytest.mark.parametrize(("rules", "seed"), [(FOUR, 1), (THREE, 1)], ids=["4p", "3p"])
def test_a_deal_is_tapped_in_and_the_next_begins(browser, server, rules, seed):
    game, agent = mp.Game(rules, seed, scores=[4] * rules.sides, forehand=0), mp.load_agent("heuristic")
    with opened(browser, server, PHONE, "advise", before=quick) as page:
        page.select_option("[name=players]", str(rules.players))
        page.click("summary")
        page.select_option("[name=deck]", "28")
        expect(page.locator("#pad .card")).to_have_count(28)
        for side in range(rules.sides):
            page.select_option(f"[name=score{side}]", "4")
        hand = texts(game.hand(0))
        tap(page, *hand[:3])
        page.reload()
        tap(page, *hand[3:])
        changing(page, page.locator("#calls button", has_text="You").click)
        while not game.deal_number:
            before, action = game.view(0), agent.act(game.view(game.turn))
            game.apply(action)
            if before.phase == "discard" and before.turn != 0:
                continue
            assert np.array_equal(shown(page).observation, before.observation)
            assert before.turn != 0 or tappable(page) == set(texts(before.legal_actions()))
            widow = [] if before.widow or game.deal_number else texts(game.view(0).widow)
            changing(page, lambda: tap(page, mp.action_text(action), *widow))  # noqa: B023
        assert (shown(page).scores, shown(page).taker) == (game.scores, 0 if rules.players == 3 else None)
        expect(page.locator("#result .account")).to_have_count(rules.sides)
        finished, hand = page.url, texts(game.hand(0))
        page.click("#calls button")
        tap(page, *hand[:2])
        expect(page.locator("#question")).to_contain_text("2 of")
        page.reload()
        tap(page, *hand[2:])
        changing(page, page.locator("#calls button").click)
        assert np.array_equal(shown(page).observation, game.view(0).observation)
        page.reload()
        changing(page, page.locator("#undo").click)
        assert page.url == finished


def test_only_what_could_have_happened_can_be_tapped(browser, server):
    with opened(browser, server, PHONE, link(f"{EARLY} 10C JC"), before=quick) as page:
        expect(page.locator("#question")).to_have_text("What did North play?")
        unseen = set(texts(shown(page).unseen))
        assert tappable(page) == {card for card in unseen if not card.endswith("C")}
        changing(page, lambda: page.dblclick('#pad [data-action="6H"]'))
        assert tappable(page) >= {"QC", "7C", "6C"}
        expect(page.locator("#notice")).to_be_hidden()
        changing(page, page.locator("#undo").click)
        assert texts(action for _, action in shown(page).moves)[-1] == "JC"


def test_the_address_alone_holds_the_game_and_a_lost_server_loses_nothing(browser, server):
    with opened(browser, server, PHONE, link(EARLY), ["ERR_FAILED"], before=quick) as page:
        settled(page)
        page.route("**/api/**", lambda route: route.abort())
        tap(page, "AD")
        expect(page.locator("#notice")).to_contain_text("does not answer")
        changing(page, lambda: page.unroute("**/api/**"))
        expect(page.locator("#notice")).to_be_hidden()
        page.click("#share")
        address = page.input_value("#as-link")
        assert page.input_value("#as-text") == mp.View.from_position(f"{EARLY} AD").position()
        page.keyboard.press("Escape")
        page.click("#new-game")
        page.click("#resume")
        page.wait_for_url(address)
    with opened(browser, server, PHONE, address.removeprefix(server.url), before=quick) as page:
        changing(page, page.locator("#undo").click)
        assert shown(page).position() == mp.View.from_position(EARLY).position()


def test_a_bad_link_names_its_cause_and_can_be_mended(browser, server):
    with opened(browser, server, PHONE, link(f"{EARLY} 10C JC QC"), ["400"], before=quick) as page:
        expect(page.locator("#notice")).to_have_text(
            "Move 7, QC by North, cannot be: North showed no clubs in trick 1."
        )
        page.fill("#paste input", f"seat 1; hand {HAND}; moves 8C 6S")
        page.click("#paste button")
        expect(page.locator("#notice")).to_contain_text("6S by you, cannot be: the suit led, clubs, must be followed.")
        page.fill("#paste input", EARLY.replace("9H", "9♥"))
        changing(page, page.locator("#paste button").click)
        expect(page.locator("#ranking li")).to_have_count(9)


def finished_position():
    """A match of three that is over."""
    last = [game.clone() for game in positions(mp.Rules(players=3), seed=1, deals=200)][-1]
    return f"{last.view(0).position()} {mp.action_text(*last.legal_actions())}"


@pytest.mark.parametrize("size", SIZES)
def test_each_screen_fits_and_the_pad_stays_put(browser, server, size, tmp_path):
    with opened(browser, server, SIZES[size], "advise", before=quick) as page:
        tap(page, *HAND.split())
        assert [each.is_enabled() for each in page.locator("#calls button").all()] == [True, False, False, False]
        page.screenshot(path=tmp_path / "opening.png")
        assert fits(page)
        page.goto(server.url + link(EARLY))
        settled(page)
        page.evaluate("scrollTo(0, 0)")
        page.screenshot(path=tmp_path / "advice.png")
        assert fits(page)
        assert in_sight(page, "#pad .card, #calls button, #undo, #summary")
        expect(page.locator("#entry .badge")).to_have_count(9)
        place = page.locator("#pad").bounding_box()
        for move in ("ask whole", "no"):
            changing(page, lambda: tap(page, move))  # noqa: B023
            assert page.locator("#pad").bounding_box() == place
        page.click("#open-tricks")
        expect(page.locator("#trick-list button")).to_have_count(6)
        page.screenshot(path=tmp_path / "tricks.png")
        assert fits(page)
        page.goto(server.url + link(f"players 3; hand {HAND} 9D 7D; moves AC 8C"))
        tap(page, "9C", "QS")
        expect(page.locator("#question")).to_contain_text("1 of 3")
        page.screenshot(path=tmp_path / "widow.png")
        assert fits(page)
        page.goto(server.url + link(finished_position()))
        expect(page.locator("#result .account")).to_have_count(3)
        page.screenshot(path=tmp_path / "scored.png")
        assert in_sight(page, "#result .verdict, #question")
        assert fits(page)


def test_the_trumps_stay_in_sight_during_a_question(browser, server):
    position = "hand AC 10C KC KD AD KH QH 8S 6S; moves AC 8C 9C JC marry H 10C 6C 7C QC ask whole"
    with opened(browser, server, PHONE, link(position)) as page:
        expect(page.locator("#seats")).to_contain_text("have you a marriage")
        expect(page.locator("#trumps")).to_have_text("Trumps: hearts.")
        assert in_sight(page, "#trumps")


def test_a_link_has_the_adviser_and_can_be_pasted_and_old_percentages_go(browser, server):
    with opened(browser, server, PHONE, link(EARLY, "absent")) as page:
        expect(page.locator("#notice")).to_contain_text("Absent is not on offer")
        expect(page.locator("#entry .badge")).to_have_count(9)
        waiting = []
        page.route("**/advice", lambda route: waiting.append(route), times=1)
        with page.expect_request("**/advice"):
            page.select_option("#adviser", "heuristic")
        assert page.locator("#entry .badge, #entry .best, #entry [aria-label*='%']").count() == 0
        waiting[0].continue_()
        expect(page.locator("#entry .badge")).to_have_count(9)
        page.click("#share")
        address = page.input_value("#as-link")
    with opened(browser, server, PHONE, "advise") as page:
        page.fill("#paste input", f"Look: <{address}>. What now?")
        with page.expect_request("**/advice") as asked:
            page.click("#paste button")
        assert (page.url, page.input_value("#adviser"), asked.value.post_data_json["agent"]) == (
            address,
            "heuristic",
            1,
        )


def test_a_friends_link_leaves_your_own_game_alone(browser, server):
    with opened(browser, server, PHONE, "advise", before=quick) as page:
        tap(page, *HAND.split())
        changing(page, page.locator("#calls button:enabled").click)
        changing(page, lambda: tap(page, "AD"))
        own = page.url
        page.goto(server.url + link(EARLY))
        expect(page.locator("#seats")).to_contain_text("Trick to you")
        changing(page, lambda: tap(page, "KD"))
        friends = page.url
        for button, address in (("#resume", own), ("#resume-linked", friends)):
            page.click("#new-game")
            page.click(button)
            page.wait_for_url(address)


def test_the_server_checks_what_the_page_sends(server):
    assert server.ask("/advise", sec_fetch_site="cross-site")[0] == 200
    assert server.ask("/api/advise/step", {"position": EARLY}, sec_fetch_site="cross-site")[0] == 403
    for path, data, why in (
        ("step", {"position": EARLY, "move": "AH"}, "AH by you, cannot be: the card is not in the hand"),
        ("step", {"position": EARLY, "hand": HAND.split()}, "this deal is not finished"),
        ("step", {"position": EARLY + " " * 2000}, "at most 2,000 characters"),
        ("step", {"position": 5}, "position should be a valid string"),
        ("advice", {"position": EARLY, "agent": 9}, "there is no agent 9"),
        ("table", {"players": 5}, "players must be 3 or 4"),
    ):
        status, reply = server.ask(f"/api/advise/{path}", data)
        assert (status, why in reply["error"]) == (400, True), reply
