"""Real matches in Chromium. Screenshots are left in each test's temporary folder."""

import json
import re

import pytest
from browsing import DESKTOP, PHONE, SIZES, WAITING, fits, hand, opened
from helpers import DATA
from playwright.sync_api import expect

import marjapussi_env as mp


def sit_down(page, table, game="Marjapussi", **variant):
    page.click(f"#games :text('{game}')")
    page.select_option("[name=table]", str(table))
    for agent in page.locator("[name=agent]").all():
        agent.select_option("heuristic")
    for name, value in variant.items():
        page.click("summary")
        page.select_option(f"[name={name}]", value)
    page.click("#deal")
    page.wait_for_selector("#room:not([hidden]) :is(button.legal, button.call)")


def press_on(page, selector):
    """Walks to a control with the arrow keys, the shorter way round, and presses Enter."""
    page.keyboard.press("ArrowRight")
    ahead, count = page.eval_on_selector(
        selector,
        """wanted => {
            const all = [...hand.querySelectorAll("button"), ...bar.querySelectorAll("button, select")];
            return [(all.indexOf(wanted) - all.indexOf(document.activeElement) + all.length) % all.length, all.length];
        }""",
    )
    for key in ["ArrowRight"] * ahead if 2 * ahead < count else ["ArrowLeft"] * (count - ahead):
        page.keyboard.press(key)
    page.keyboard.press("Enter")


def play_match(page, shots):
    """By keyboard alone, and with hints: it speaks of marriages when it may, and otherwise does as the model would."""
    seen = set()

    def shoot(name):
        if name not in seen:
            seen.add(name)
            page.screenshot(path=shots / f"{name}.png")
            assert fits(page), name

    while True:
        page.wait_for_selector("#score[open] button, .badge.best")
        state = page.evaluate("""() => ({
            score: document.querySelector("#score[open] h2")?.innerText,
            best: [...document.querySelectorAll(".best")].map(each => each.parentNode.dataset.action),
            speech: document.querySelector("#hand button") && document.querySelector(".call")?.dataset.action,
            picking: Boolean(document.querySelector("#confirm")),
            talk: document.querySelectorAll(".bubble").length,
            trick: document.querySelectorAll(".centre:not(.finished) .card").length,
        })""")
        if state["score"]:
            shoot("end" if "over" in state["score"] else "score")
            page.keyboard.press("Enter")
            if "end" in seen:
                return seen
        elif state["picking"]:
            for card in state["best"]:
                press_on(page, f"#hand [data-action='{card}']")
            shoot("picking")
            press_on(page, "#confirm")
        else:
            action = state["speech"] or state["best"][0]
            shoot(
                " ".join(re.findall("[a-z]+", action)) or ("talk" if state["talk"] and state["trick"] > 1 else "card")
            )
            press_on(page, f"#felt button[data-action='{action}']")


@pytest.mark.parametrize(
    ("game", "table", "size", "needed"),
    [
        ("Marjapussi", 4, DESKTOP, "ask whole"),
        ("Marjapussi", 3, PHONE, "picking"),
        ("Huutopussi", 4, PHONE, "picking"),
        ("Huutopussi", 3, SIZES["narrow"], "bid"),
        ("Huutopussi", "german", DESKTOP, "picking"),
    ],
    ids=["marjapussi-4", "marjapussi-3", "finnish-4", "finnish-3", "german"],
)
def test_a_whole_match_and_its_review(browser, server, game, table, size, needed, tmp_path):
    with opened(browser, server, size) as page:
        page.screenshot(path=tmp_path / "lobby.png")
        page.evaluate("localStorage.setItem('hints', 'on')")
        for _ in range(5):  # now and then a seat goes a whole match without the widow or a question
            sit_down(page, table, game)
            if needed in (seen := play_match(page, tmp_path)):
                break
            with page.expect_download():
                page.click("#download")
            page.click("#bar a")
        assert needed in seen
        pauses = page.evaluate("pauses")
        assert len(pauses) > 10
        assert min(pauses) >= 1000

        with page.expect_download() as download:
            page.click("#download")
        (record,) = mp.read_records(download.value.path())
        assert record.winners
        assert [int(text.replace("\N{MINUS SIGN}", "-")) for text in page.locator(".here").all_inner_texts()] == list(
            record.scores
        )
        assert page.locator("#sheet tbody tr").count() == len(list(record.deals()))

        page.click("#review-match")
        expect(page.locator("#progress")).to_contain_text("every decision")
        page.press("#next", "ArrowRight")
        expect(page.locator("#place")).to_have_text("Deal 1, move 2")
        expect(page.locator(".hidden-hand")).to_have_count(0)
        page.select_option("#viewer", "1")
        expect(page.locator(".hidden-hand")).to_have_count(record.rules.players - 1)
        page.click("#next-deal")
        page.click("#previous")
        expect(page.locator("#bar .account")).to_have_count(record.rules.sides)
        page.screenshot(path=tmp_path / "review score.png", full_page=True)
        assert fits(page)


def test_a_review_marks_costly_moves_and_keeps_names_as_text(browser, server, tmp_path):
    name = '<img src=x onerror="console.error(1)">'
    mp.evaluate("random", "random", matches=2, max_deals=6, record=tmp_path / "two.jsonl")
    lines = [json.loads(line) for line in (tmp_path / "two.jsonl").read_text(encoding="utf-8").splitlines()]
    (tmp_path / "two.jsonl").write_text(
        "\n".join(json.dumps({**line, "agents": [name] * 4}) for line in lines), "utf-8"
    )
    with opened(browser, server, DESKTOP) as page:
        page.wait_for_selector("#deal")
        page.set_input_files("#record-file", tmp_path / "two.jsonl")
        expect(page.locator("#progress")).to_contain_text("every decision")
        page.wait_for_selector(".agent")
        assert page.locator(".agent").all_inner_texts() == [name] * 4
        assert page.locator("#graph .mark").count() == page.locator("#costly button").count() > 0
        page.keyboard.press("c")
        expect(page.locator("#bar")).to_contain_text("Costly: ")
        page.screenshot(path=tmp_path / "review.png")
        first = page.url
        page.fill("#match-number", "2")
        page.keyboard.press("Enter")
        page.wait_for_url(lambda url: url != first)
        page.reload()
        expect(page.locator("#place")).to_have_text("Deal 1, move 1")


def test_a_cut_off_record_and_a_closed_match_are_explained(browser, server):
    with opened(browser, server, PHONE, "#match/gone", ["status of 400", "status of 404"]) as page:
        expect(page.locator("#notice")).to_contain_text("no longer open")
        cut = (DATA / "release1" / "records_v1.jsonl").read_bytes()[:400]
        page.set_input_files("#record-file", {"name": "cut.jsonl", "mimeType": "text/plain", "buffer": cut})
        expect(page.locator("#notice")).to_contain_text("cut off")
        page.click("#learn")
        expect(page.locator("#rules")).to_be_visible()


def test_refused_cards_reloads_double_clicks_and_stale_tabs(browser, server):
    with opened(browser, server, DESKTOP, expected_errors=["status of 409"]) as page:
        sit_down(page, 4, deck="32")
        while not page.locator("button.refused").count() or len(hand(page)) < 4:
            page.locator(WAITING).first.click()
            page.wait_for_selector(WAITING)
        before, address = hand(page), page.url.removeprefix(server.url)
        page.locator("button.refused").first.click(force=True)
        expect(page.locator("#why")).to_have_text(re.compile(r"^Not .+ now: \D+\.$"))
        page.reload()
        page.wait_for_selector(WAITING)
        assert hand(page) == before
        page.keyboard.press("h")
        expect(page.locator("#advice")).to_contain_text("chance of winning")
        expect(page.locator(".badge")).to_have_count(page.locator(WAITING).count())

        with opened(browser, server, DESKTOP, address) as other:
            other.locator(WAITING).first.dblclick(delay=150)
            other.wait_for_selector(WAITING)
            after = hand(other)
        assert len(before) - len(after) <= 1
        page.locator(WAITING).first.click()
        expect(page.locator("#notice")).to_contain_text("moved on")
        page.wait_for_selector(WAITING)
        assert hand(page) == after
