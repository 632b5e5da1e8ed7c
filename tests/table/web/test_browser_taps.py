"""On the advice page no tap is lost or invented, and any can be corrected."""

import pytest
from browsing import PHONE, in_sight, opened
from helpers import FOUR, positions
from playwright.sync_api import expect
from tapping import EARLY, HAND, changing, entered, key, link, quick, reaches, settled, shown, tap

import marjapussi_env as mp

FIRST = "AC 8C 9H 9C"
THREE_TRICKS = f"{FIRST} AD 6D 7D 8D 10C JC 6H 6C"


def held_step(page):
    """A list that gets the next step's request, which then has no answer."""
    held = []
    page.route("**/step", lambda route: held.append(route), times=1)
    return held


@pytest.mark.parametrize("failure", ["lost", "failed"])
def test_taps_wait_behind_a_request_that_fails_and_go_to_their_own_players(browser, server, failure):
    with opened(browser, server, PHONE, link(f"{EARLY} AD"), ["ERR_FAILED", "502"]) as page:
        settled(page)
        held = held_step(page)
        tap(page, "6D", "7D")
        expect(page.locator("#question")).to_have_text("Waiting to enter 6 7")
        again = held_step(page)
        with page.expect_request("**/step"):
            held[0].abort() if failure == "lost" else held[0].fulfill(status=502)
        tap(page, "8D")
        expect(page.locator("#notice")).to_be_visible()
        assert entered(page) == f"{FIRST} AD"
        again[0].continue_()
        reaches(page, f"{FIRST} AD 6D 7D 8D")
        expect(page.locator("#notice")).to_be_hidden()


def test_a_request_that_hangs_shows_its_taps_which_can_be_taken_back_and_is_sent_again(browser, server):
    with opened(browser, server, PHONE, link(f"{EARLY} AD")) as page:
        settled(page)
        page.evaluate("void (AbortSignal.timeout = () => (window.clock = new AbortController()).signal)")
        held_step(page)
        tap(page, "6D", "7D", "JD")
        assert in_sight(page, "#question .chip")
        page.click("#undo")
        expect(page.locator("#question")).to_have_text("Waiting to enter 6 7")
        page.evaluate("clock.abort(new DOMException('', 'TimeoutError'))")
        reaches(page, f"{FIRST} AD 6D 7D")


def test_taps_behind_one_that_is_refused_are_named_and_not_entered(browser, server):
    with opened(browser, server, PHONE, link(f"{EARLY} 10C"), ["400"]) as page:
        settled(page)
        held = held_step(page)
        tap(page, "JC", "QC", "6H")
        held[0].continue_()
        expect(page.locator("#notice")).to_contain_text("North showed no clubs in trick 1. Not entered: QC, 6H.")
        expect(page.locator("#pad :enabled")).to_have_count(0)
        page.click("text=Go on from here")
        tap(page, "6H")
        reaches(page, f"{FIRST} 10C JC 6H")


def correct(page, move):
    page.click("#open-tricks")
    page.click(f'#trick-list [data-action="{move}"]')
    expect(page.locator("#question")).to_contain_text("was entered")


def test_one_move_is_corrected_and_the_rest_are_kept_where_they_fit(browser, server):
    with opened(browser, server, PHONE, link(EARLY.replace(FIRST, THREE_TRICKS))) as page:
        correct(page, "8C")
        page.click("text=Cancel")
        expect(page.locator("#undo")).to_have_text("Undo")
        assert entered(page) == THREE_TRICKS
        correct(page, "8C")
        tap(page, "7C")
        reaches(page, THREE_TRICKS.replace("8C", "7C"))
        page.click("#undo")
        reaches(page, THREE_TRICKS)

        correct(page, "8C")
        tap(page, "JC")
        expect(page.locator("#question")).to_have_text("Trick 3: J no longer fits. What did West play?")
        page.reload()
        tap(page, "8C")
        reaches(page, "AC JC 9H 9C AD 6D 7D 8D 10C 8C 6H 6C")


def test_the_widow_is_corrected_and_a_lost_discard_is_asked_for(browser, server):
    moves = "AC 8C 9C 6H 6S 8S AD 6D"
    with opened(browser, server, PHONE, link(f"players 3; hand {HAND} 9D 7D; widow QS JS 6H; moves {moves}")) as page:
        page.click("#open-tricks")
        page.click("#correct-widow")
        expect(page.locator("#question")).to_contain_text("0 of 3")
        tap(page, "QS", "JS", "9H")
        expect(page.locator("#question")).to_contain_text("6 no longer fits")
        tap(page, "9H")
        reaches(page, moves.replace("6H", "9H"))


def test_undo_and_back_lead_to_the_hand_the_score_and_the_leader(browser, server):
    with opened(browser, server, PHONE, "advise", before=quick) as page:
        page.select_option("[name=score0]", "8")
        tap(page, *HAND.split())
        changing(page, page.locator("#calls button", has_text="West").click)
        page.click("#undo")
        expect(page.locator("#pad [aria-pressed=true]")).to_have_count(9)
        changing(page, page.locator("#calls button", has_text="You").click)
        tap(page, *FIRST.split())
        reaches(page, FIRST)

        page.go_back()
        expect(page.locator("#correcting")).to_be_visible()
        expect(page.locator("[name=score0]")).to_have_value("8")
        page.select_option("[name=score1]", "10")
        tap(page, "6S", "7S")
        changing(page, page.locator("#calls .primary").click)
        assert shown(page).position() == mp.View.from_position(EARLY.replace("6S", "7S")).position()

        page.click("#new-game")
        expect(page.locator("#question")).to_contain_text("0 of 9")
        expect(page.locator("[name=score0]")).to_have_value("0")


def test_the_first_tap_after_typing_the_carried_points_counts(browser, server):
    with opened(browser, server, PHONE, "advise", before=quick) as page:
        page.click("summary")
        page.locator("[name=carry]").press_sequentially("1")
        tap(page, *HAND.split())
        page.locator("[name=carry]").press("Backspace")
        page.locator("[name=carry]").fill("2")
        changing(page, page.locator("#calls button:enabled").click)
        assert shown(page).carry == 2


def double_tap(page, selector):
    """Two taps that the browser does not count as a pair, the second once the first has had its effect."""
    box = page.locator(selector).bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    changing(page, lambda: page.mouse.click(*spot))
    page.mouse.click(*spot)


def test_a_double_tap_on_the_last_card_leaves_the_next_hand_empty(browser, server):
    last = [game.clone() for game in positions(FOUR, seed=1)][-1]
    with opened(browser, server, PHONE, link(last.view(0).position())) as page:
        settled(page)
        double_tap(page, key(mp.action_text(*last.legal_actions())))
        if page.locator("#calls button").count():
            page.click("#calls button")
        expect(page.locator("#question")).to_have_text(f"Your next hand: 0 of {FOUR.hand_size}.")


def test_a_second_touch_at_once_on_the_same_spot_is_no_tap(browser, server):
    touch = """(key, times) => times.forEach(timeStamp => {
        const event = new PointerEvent("click", { pointerType: "touch", detail: 1, clientX: 9, clientY: 9 });
        key.dispatchEvent(Object.defineProperty(event, "timeStamp", { value: timeStamp }));
    })"""
    with opened(browser, server, PHONE, "advise") as page:
        for times, count in (([0, 200], 1), ([1000], 0)):
            page.locator(key("AC")).evaluate(touch, times)
            expect(page.locator("#question")).to_contain_text(f"{count} of 9")
