"""Nothing is lost or played unasked, and the page tells the truth about this match."""

import re

from browsing import DESKTOP, PHONE, WAITING, hand, in_sight, moves_sent, opened
from playwright.sync_api import expect
from staging import Expert, at_last_card, match_at, moves, record_where, review_of

import marjapussi_env as mp


def test_deal_asks_before_it_ends_a_match_and_the_lobby_remembers(browser, server):
    with opened(browser, server, DESKTOP) as page:
        page.select_option("[name=table]", "3")
        page.locator("[name=agent]").last.select_option("heuristic")
        page.click("summary")
        page.select_option("[name=deck]", "28")
        page.uncheck("[name=must_trump]")
        page.click("#deal")
        page.wait_for_selector(WAITING)
        address, cards = page.url, hand(page)
        page.click("nav a")
        page.reload()
        expect(page.locator("[name=deck]")).to_be_visible()
        chosen = page.eval_on_selector("#setup", "form => [...new FormData(form).values()]")
        assert chosen == ["marjapussi", "3", "0", "1", "28", "mattis"]

        page.press("#deal", "Enter")
        expect(page.locator("#abandon")).to_contain_text("deal 1: You 0, West 0, East 0")
        page.keyboard.press("Enter")
        page.click("#resume")
        page.wait_for_selector(WAITING)
        assert (page.url, hand(page)) == (address, cards)
        page.click("nav a")
        page.click("#deal")
        page.click("[value=abandon]")
        page.wait_for_selector(WAITING)
        assert page.url != address


def test_a_finished_match_shows_its_winner_and_is_closed_only_after_asking(browser, server):
    def unmarried_end(state):
        return (
            at_last_card(state) and not state["scenes"][-1]["marriages"] and 0 not in state["scenes"][-1]["tricksWon"]
        )

    address, _ = match_at(server, unmarried_end, scores=[11, 11, 11], players=3)
    with opened(browser, server, PHONE, address, before=Expert()) as page:
        page.click("button.legal")
        expect(page.locator("#score .verdict")).to_contain_text(re.compile("won the match|shared the win"))
        assert in_sight(page, "#score .verdict, #score button")
        page.click("#score button")
        page.click("#review-match")
        page.click("#play-on")
        expect(page.locator("#abandon")).to_contain_text("Close your finished match?")
        with page.expect_download() as download:
            page.click("#abandon-download")
        assert next(mp.read_records(download.value.path())).winners
        page.click("#abandon .primary")
        assert server.ask(address.replace("#match", "/api/matches") + "/record")[0] == 200
        page.click("#play-on")
        page.wait_for_selector("button.legal")


def test_a_link_to_another_match_leaves_the_way_back_to_ones_own(browser, server):
    own, other = (match_at(server, bool, players=players)[0] for players in (4, 3))
    with opened(browser, server, PHONE, own) as page:
        page.wait_for_selector(".players-4")
        page.goto(server.url + other)
        page.wait_for_selector(".players-3")
        page.click("nav a")
        expect(page.locator("#resume")).to_be_visible()
        assert in_sight(page, "#resume, #deal")
        assert page.get_attribute("#resume", "href") == own


def test_a_second_enter_plays_nothing(browser, server):
    address, state = match_at(
        server, lambda state: not state["scenes"][-1]["trick"]["cards"] and state["choices"]["cards"]
    )
    with opened(browser, server, DESKTOP, address) as page:
        page.wait_for_selector(WAITING)
        sent = moves_sent(page)
        page.keyboard.press("Enter")
        page.press("#hints", "Enter")
        page.wait_for_selector(".badge")
        page.keyboard.press("Enter")
        expect(page.locator(".badge")).to_have_count(0)
        assert sent() == []
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
        page.wait_for_selector(WAITING)
        page.keyboard.press("Enter")
        assert len(sent()) == 1
        assert sent()[0] in state["choices"]["cards"]


def test_a_move_that_is_not_answered_says_so_and_takes_no_other_tap(browser, server):
    with opened(browser, server, PHONE, match_at(server, bool)[0]) as page:
        held = []
        page.route("**/moves", lambda route: held.append(route))
        page.locator(WAITING).first.click()
        expect(page.get_by_text("Waiting for the server")).to_be_visible()
        expect(page.locator(WAITING)).to_have_count(0)
        held.pop().continue_()
        page.wait_for_selector(WAITING)


def test_play_waits_behind_the_rules(browser, server):
    address, _ = match_at(server, lambda state: not state["scenes"][-1]["trick"]["cards"] and state["choices"]["cards"])
    with opened(browser, server, DESKTOP, address) as page:
        page.evaluate("window.held = []")
        page.locator("button.legal").first.click()
        expect(page.locator(".centre:not(.finished) .card")).to_have_count(1)
        page.click("#open-rules")
        for _ in range(3):
            page.evaluate("endPauses()")
        assert page.locator(".centre .card").count() == 1
        page.evaluate("window.held = null")
        page.keyboard.press("Escape")
        page.wait_for_selector(WAITING)


def test_the_table_and_the_rules_name_the_variant(browser, server):
    address, _ = match_at(server, bool, players=3, deck=28, counting="simple", must_trump=False, ace_spade_lead=True)
    with opened(browser, server, DESKTOP, address) as page:
        expect(page.locator("#variant")).to_contain_text("28 cards, simple points, no duty to trump, an ace or a spade")
        page.click("#open-rules")
        expect(page.locator("#ranks .card")).to_have_count(7)
        variant = page.inner_text("#rules")
        page.goto(server.url + "#new")
        page.click("#learn")
        expect(page.locator("#ranks .card")).to_have_count(9)
        usual = page.inner_text("#rules")
    for text in ("need not trump", "must be an ace", "5 for a king", "widow is 1 card"):
        assert (text in variant, text in usual) == (True, False)
    for text in ("must play a trump", "most mattis", "says yes, which marries"):
        assert (text in variant, text in usual) == (False, True)
    assert all(text in usual for text in ("share the win", "dealt 9 cards", "whoever holds the ace of clubs"))


def test_the_score_shows_the_cards_behind_it_and_a_shared_win(browser, server):
    def telling(found):
        return found.winners == (0, 2) and any(card[0] in "KQJ" for card in moves(found)[3:6])

    found = record_where(telling, mp.Rules(3, counting="simple"), scores=[11, 0, 11])
    with opened(browser, server, DESKTOP, review_of(server, found) + "?move=99", before=Expert()) as page:
        expect(page.locator(".verdict")).to_have_text(
            "Seat 0 and Seat 2 reached 12 in the same deal, and shared the win."
        )
        for account in page.locator(".account").all():
            ranks = account.locator(".chip").all_text_contents()
            total = sum(10 * (rank in ("A", "10")) + 5 * (rank in ("K", "Q", "J")) for rank in ranks)
            assert account.locator(".haul").inner_text() == f"Simple points: {total}."
        assert page.locator(".counted", has_text="Discards").locator(".chip").count() == 3


def test_long_names_keep_the_part_where_they_differ(browser, server):
    folder = "experiments/a-long-sweep-over-the-learning-rate"
    names = [f"{folder}/seed{number}/snapshots/model.safetensors" for number in (1, 2)]
    names += [f"{folder}/seed{number},network=my_networks:make" for number in (3, 4)]
    with opened(browser, server, PHONE, review_of(server, record_where(bool, agents=names)), before=Expert()) as page:
        page.wait_for_selector("#hand .card")
        shown = page.locator(".agent").evaluate_all("""agents => agents.map(agent => {
            const text = agent.firstChild.firstChild, range = new Range();
            range.setStart(text, text.data.indexOf("seed"));
            range.setEnd(text, text.length);
            const [part, whole] = [range, agent].map(each => each.getBoundingClientRect());
            return part.left >= whole.left && part.right <= whole.right + 1 && range.toString();
        })""")
        assert shown == ["seed1…", "seed2…", "seed3…", "seed4…"]
        page.click("#open-rules")
        for name in names:
            expect(page.locator("#rules")).to_contain_text(name)
