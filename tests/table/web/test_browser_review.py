"""A review leads to the mistake."""

import gzip
import re
from urllib.parse import unquote

from browsing import DESKTOP, PHONE, WAITING, fits, hand, in_sight, opened
from playwright.sync_api import expect
from staging import Expert, as_file, at_last_card, free_moves, longest_talk, match_at, record, review_of

import marjapussi_env as mp


def test_the_costliest_move_comes_first_and_close_marks_can_each_be_clicked(browser, server):
    found = record(deals=8)
    places = list(free_moves(found))[10:18]
    costs = dict(zip(places, (0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.3, 0.09), strict=True))
    names = [f"Deal {deal}, move {move}" for deal, move in sorted(costs, key=costs.get, reverse=True)]
    expert = Expert(found, costs, slow=True)
    with opened(browser, server, DESKTOP, review_of(server, found), before=expert) as page:
        expect(page.locator("#progress")).to_contain_text("looking at deal 1 of")
        page.wait_for_selector("#hand .card")
        assert page.inner_text("#costly") == ""
        expert.finish()
        expect(page.locator("#progress")).to_contain_text("8 costly moves")
        assert [row.partition(", seat")[0] for row in page.locator("#costly li").all_inner_texts()] == names
        assert in_sight(page, "#costly li:nth-child(-n + 5)")
        for name in names[:2]:
            page.keyboard.press("c")
            expect(page.locator("#place")).to_have_text(name)
        for index, name in enumerate(names):
            page.locator(".mark").nth(index).click()
            expect(page.locator("#place")).to_have_text(name)


def test_a_verdict_claims_no_more_than_was_measured_and_calls_are_in_words(browser, server):
    found, answer = longest_talk()
    first, second = list(free_moves(found))[:2]
    expert = Expert(found, {first: -0.027, second: -0.004, (1, answer - 1): 0.05})
    address = review_of(server, found)
    with opened(browser, server, DESKTOP, address, before=expert) as page:
        expect(page.locator("#costly")).to_contain_text("asks")
        for move, verdict in (
            (first[1], r"but found this better\.$"),
            (second[1], r"but found no clear difference\.$"),
            (answer - 3, r"^Seat \d: “Partner, have you a marriage\?”"),
            (answer - 1, r"^Costly: Seat \d: “Have you the other half in \w+\?” Expert prefers .* adds 5\.0% ± 1\.0%"),
        ):
            page.goto(f"{server.url}{address}?move={move}")
            expect(page.locator("#bar")).to_have_text(re.compile(verdict))
        page.select_option("#viewer", str((expert.decisions[-1]["seat"] + 1) % 4))
        expect(page.locator("#costly")).to_have_text("No costly move was found.")


def test_the_match_box_counts_keeps_up_and_steps_over_damage(browser, server):
    lines = ["{damaged", *(record(seed=seed) for seed in range(4)), "{damaged", record(seed=5)]
    with opened(browser, server, DESKTOP, "", ["status of 400"], Expert()) as page:
        box, notice = page.locator("#match-number"), page.locator("#notice")
        page.wait_for_selector("#deal")
        page.set_input_files("#record-file", {"name": "seven", "mimeType": "text/plain", "buffer": as_file(*lines)})
        expect(notice).to_contain_text("line 1: ")
        expect(page.locator("#match-count")).to_have_text("of 7")
        expect(box).to_have_value("2")
        page.wait_for_selector("#hand .card")
        page.eval_on_selector("#next-match", "button => [1, 2, 3].map(() => button.click())")
        page.wait_for_url("**match=5&*")
        box.press("ArrowUp")
        page.wait_for_url("**match=7&*")
        expect(notice).to_contain_text("Match 6 cannot be opened: line 6")
        for typed, refusal in (("8", "from 1 to 7"), ("1", "Match 1 cannot be opened"), ("x", "from 1 to 7")):
            box.fill(typed)
            box.press("Enter")
            expect(notice).to_contain_text(refusal)
            expect(box).to_have_value("7")
        for field, move in ((box, 2), (page.locator("#viewer"), 3)):
            field.press("ArrowRight")
            expect(page.locator("#place")).to_have_text(f"Deal 1, move {move}")
        assert page.input_value("#viewer") == ""


def test_any_move_can_be_copied_taken_to_advice_or_played_on_from(browser, server):
    found = record(deals=2, agents=["gone", "heuristic", "heuristic", "gone"])
    game, actions = list(found.deals())[1]
    while len(game.moves) < 5 or game.turn != 1:
        game.apply(actions[len(game.moves)])
    address = f"{review_of(server, found)}?deal=2&move={len(game.moves) + 1}"
    with opened(browser, server, DESKTOP, address, before=Expert()) as page:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        for seat, position, view in (("", game, game.view(1)), ("2", game.view(2), game.view(2))):
            page.select_option("#viewer", seat)
            expect(page.locator(".hidden-hand")).to_have_count(3 if seat else 0)
            assert unquote(page.get_attribute("#advise", "href")) == f"advise#{view.position()}"
            page.click("#copy-position")
            expect(page.locator("#position-title")).to_contain_text("is copied")
            assert page.evaluate("navigator.clipboard.readText()") == position.position()
            page.keyboard.press("Escape")
        page.select_option("#viewer", "")
        expect(page.locator(".hidden-hand")).to_have_count(0)
        page.click("#play-on")
        page.wait_for_selector(WAITING)
        assert sorted(map(mp.action_id, hand(page))) == game.hand(1)
        assert page.locator(".west .agent, .north .agent").all_inner_texts() == ["heuristic", "pretrained"]
        page.go_back()
        expect(page.locator("#place")).to_have_text(f"Deal 2, move {len(game.moves) + 1}")
        page.click("#play-on")
        page.click("#abandon .primary")
        page.click("#advise")
        expect(page.locator("#ranking")).to_contain_text("%")
        assert mp.View.from_position(unquote(page.url.partition("#")[2])).position() == game.view(1).position()
        page.goto(server.url)
        page.click("#to-advice")
        expect(page.locator("#opening")).to_be_visible()


def test_leaving_a_match_hangs_up_on_its_analysis(browser, server):
    """The server's tests show that this frees its place in the queue."""
    expert = Expert(slow=True)
    with opened(browser, server, DESKTOP, review_of(server, record(), record()), before=expert) as page:
        page.wait_for_selector("#hand .card")
        with page.expect_event("requestfailed", lambda request: "analysis?match=1" in request.url):
            page.click("#next-match")
        page.wait_for_url("**match=2&*")
        expect(page.locator("#notice")).to_be_hidden()


def test_a_match_that_is_played_on_is_reviewed_under_its_own_deal_numbers_and_says_you(browser, server):
    found = record(deals=3)
    *_, (start, actions) = found.deals()
    address = f"{review_of(server, found)}?deal=3&move={len(actions)}"
    with opened(browser, server, DESKTOP, address, before=Expert()) as page:
        page.click("#play-on")
        page.click(WAITING)
        page.click("#score button")
        page.click("#review-match")
        expect(page.locator("#place")).to_have_text("Deal 3, move 1")
        assert "deal=3&move=1" in page.url
        assert page.locator("#graph text").all_text_contents()[-1] == "3"
        expect(page.locator(".south .plate b")).to_have_text("You")
        page.click("#next-deal")
        page.click("#previous")
        expect(page.locator("#bar")).to_contain_text("You play ")
        page.select_option("#viewer", label="You")
        expect(page.locator("#graph-caption")).to_contain_text("as you see them")
        page.click("#next")
        model = mp.load_agent("pretrained").model
        scores = [found.scores[(start.forehand + 1 + side) % 2] for side in range(2)]
        for chance in model.chances[(*scores, 0)]:
            expect(page.locator("#graph-caption")).to_contain_text(f": {chance:.0%}")


def test_a_file_that_is_cut_off_says_so(browser, server):
    packed = gzip.compress(as_file(*(record(seed=seed) for seed in range(3))))[:-40]
    with opened(browser, server, DESKTOP, before=Expert()) as page:
        page.wait_for_selector("#deal")
        page.set_input_files("#record-file", {"name": "cut.gz", "mimeType": "application/gzip", "buffer": packed})
        expect(page.locator("#notice")).to_contain_text("breaks off after match 2, at line 3: the gzip data is cut off")
        page.click("#next-match")
        page.wait_for_url("**match=2&*")
        expect(page.locator("#file-broken")).to_contain_text("breaks off after match 2")


def test_on_a_phone_one_button_reads_review_and_the_way_back_is_in_sight(browser, server):
    with opened(browser, server, PHONE, match_at(server, at_last_card)[0], before=Expert()) as page:
        page.click(WAITING)
        page.click("#score button")
        page.get_by_role("button", name="Review").click()
        page.wait_for_selector("#hand span.card")
        for width in (390, 320):
            page.set_viewport_size({"width": width, "height": 568})
            assert in_sight(page, "#leave-review, nav .quiet")
            assert fits(page)
