"""The address holds the state, and an error names its true cause."""

import gzip

from browsing import DESKTOP, WAITING, hand, opened
from playwright.sync_api import expect
from staging import Expert, as_file, at_last_card, match_at, record, review_of

OFFLINE = ["ERR_CONNECTION_RESET"]


def test_a_reload_and_back_keep_the_match_the_move_and_the_seat_though_the_file_changes(browser, server, tmp_path):
    path = tmp_path / "three.jsonl.gz"
    path.write_bytes(gzip.compress(as_file(*(record(seed=seed, deals=2) for seed in range(3)))))
    with opened(browser, server, DESKTOP, before=Expert()) as page:
        page.wait_for_selector("#deal")
        page.set_input_files("#record-file", path)
        page.click("#next")
        first = hand(page)
        path.write_bytes(b"changed")
        page.click("#next-match")
        expect(page.locator("#place")).to_have_text("Deal 1, move 1")
        for button in ("#next-deal", "#next", "#next"):
            page.click(button)
        page.select_option("#viewer", "2")
        expect(page.locator(".hidden-hand")).to_have_count(3)
        second = hand(page)

        page.reload()
        expect(page.locator("#place")).to_have_text("Deal 2, move 3")
        expect(page.locator("#match-number")).to_be_visible()
        assert (page.input_value("#match-number"), page.input_value("#viewer"), hand(page)) == ("2", "2", second)

        page.set_input_files("#record-file", {"name": "other", "mimeType": "text/plain", "buffer": as_file(record())})
        expect(page.locator("#place")).to_have_text("Deal 1, move 1")
        page.go_back()
        expect(page.locator("#place")).to_have_text("Deal 2, move 3")
        page.go_back()
        expect(page.locator("#place")).to_have_text("Deal 1, move 2")
        assert (page.input_value("#match-number"), hand(page)) == ("1", first)
        expect(page.locator("#notice")).to_be_hidden()


def test_a_mistyped_place_opens_the_nearest_one(browser, server):
    address = review_of(server, record()) + "?match=7&deal=9&move=0&seat=8"
    with opened(browser, server, DESKTOP, address, ["status of 400"], Expert()) as page:
        expect(page.locator("#notice")).to_contain_text("no match 7; it holds 1")
        expect(page.locator("#place")).to_have_text("Deal 1, move 1")
        assert page.url.endswith("?match=1&deal=1&move=1")


def test_a_reload_keeps_the_score_and_a_review_leads_back_to_the_match(browser, server):
    with opened(browser, server, DESKTOP, match_at(server, at_last_card)[0], before=Expert()) as page:
        page.evaluate("window.held = []")
        with page.expect_response("**/moves"):
            page.click("button.legal")
        page.reload()
        expect(page.locator("#score")).to_contain_text("Deal 1 is scored")
        page.click("#score button")
        page.wait_for_selector("button.legal")
        page.reload()
        page.wait_for_selector("button.legal")
        cards, uploads = hand(page), []

        page.on("request", lambda request: request.url.endswith("/reviews") and uploads.append(request))
        page.eval_on_selector("#review-match", "button => [button.click(), button.click()]")
        expect(page.locator("#progress")).to_contain_text("every decision")
        page.reload()
        page.click("#leave-review")
        page.wait_for_selector("button.legal")
        assert (hand(page), len(uploads)) == (cards, 1)
        expect(page.locator("#notice")).to_be_hidden()


def test_the_analysis_goes_on_after_a_lost_connection_and_a_full_queue(browser, server):
    def cut(page):
        page.route("**/analysis?*", lambda route: route.abort("connectionreset"))

    with opened(browser, server, DESKTOP, review_of(server, record()), [*OFFLINE, "status of 429"], cut) as page:
        expect(page.locator("#notice")).to_contain_text("does not answer")
        Expert()(page)
        full = {"status": 429, "headers": {"Retry-After": "1"}, "json": {"error": "full"}}
        page.route("**/analysis?*", lambda route: route.fulfill(**full), times=2)
        expect(page.locator("#progress")).to_contain_text("every decision")
        expect(page.locator("#notice")).to_be_hidden()


def test_a_move_whose_answer_was_lost_is_shown_once_the_server_answers(browser, server):
    with opened(browser, server, DESKTOP, match_at(server, at_last_card)[0], OFFLINE) as page:
        page.route("**/moves", lambda route: (route.fetch(), route.abort("connectionreset")))
        page.click(WAITING)
        expect(page.locator("#score")).to_contain_text("Deal 1 is scored")
        expect(page.locator("#notice")).to_be_hidden()


def test_a_closed_match_and_an_unreadable_file_are_not_blamed_on_the_server(browser, server):
    address, _ = match_at(server, bool)
    server.ask(address.replace("#match", "/api/matches"), method="DELETE")
    with opened(browser, server, DESKTOP, address, ["status of 404"]) as page:
        expect(page.locator("#notice")).to_contain_text("a newer one has taken its place")
        page.evaluate("void (File.prototype.arrayBuffer = () => Promise.reject(new DOMException('changed')))")
        page.set_input_files("#record-file", {"name": "moved", "mimeType": "text/plain", "buffer": b"{}"})
        expect(page.locator("#notice")).to_contain_text("The file could not be read")
        page.click("#notice button")
        expect(page.locator("#notice")).to_be_hidden()
