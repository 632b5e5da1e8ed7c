"""Driving the page in Chromium. No test sleeps: the page's own pauses are skipped, or held until the test ends them."""

import json
from contextlib import contextmanager

from playwright.sync_api import expect

DESKTOP, PHONE = {"width": 1280, "height": 760}, {"width": 390, "height": 720}
SIZES = {
    "desktop": DESKTOP,
    "phone": PHONE,
    "sideways": {"width": 844, "height": 390},
    "narrow": {"width": 320, "height": 568},
}
# Pauses are noted with what was on the table. While `held` is a list, they wait in it.
HURRY = """
window.pauses = [];
const wait = window.setTimeout;
window.setTimeout = (work, ms) => {
  if (document.querySelector(".finished .fresh")) pauses.push(ms);
  return window.held ? held.push(work) : wait(work, 0);
};
window.endPauses = () => new Promise((resolve) => held.splice(0).forEach((work) => work()) ?? wait(resolve, 0));
"""
WAITING = "#score[open] button, #felt button.legal, #felt button.call"
expect.set_options(timeout=300_000)


@contextmanager
def opened(browser, server, size, address="", expected_errors=(), before=None):
    """A fresh page, which must log no errors but those expected. `before` is given it before it loads."""
    with browser.new_context(viewport=size, reduced_motion="reduce") as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(300_000)
        page.add_init_script(HURRY)
        page.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda request: request.url.startswith((server.url, "blob:")) or errors.append(request.url))
        if before:
            before(page)
        page.goto(server.url + address)
        yield page
    assert [error for error in errors if not any(each in error for each in expected_errors)] == []


def hand(page):
    return page.eval_on_selector_all("#hand .card", "cards => cards.map(card => card.dataset.action)")


def moves_sent(page):
    """From now on. They are noted in the page, so that none is still on its way when the test looks."""
    page.evaluate("""() => {
        const send = fetch;
        window.sent = [];
        window.fetch = (path, options) => (path.endsWith("/moves") && sent.push(options.body), send(path, options));
    }""")
    return lambda: [json.loads(body)["action"] for body in page.evaluate("sent")]


def fits(page):
    """Nothing scrolls sideways."""
    return page.evaluate("""[document.documentElement, ...document.querySelectorAll("dialog[open], aside, #felt")]
        .every(each => each.scrollWidth <= each.clientWidth)""")


def in_sight(page, selector):
    """Each is wholly on the screen, with nothing over it."""
    return page.locator(selector).evaluate_all("""nodes => nodes.length > 0 && nodes.every(node => {
        const { left, right, top, bottom } = node.getBoundingClientRect();
        const heights = [0.1, 0.5, 0.9].map(share => top + share * (bottom - top));
        return left >= 0 && right <= innerWidth && top >= 0 && bottom <= innerHeight
            && heights.every(y => node.contains(document.elementFromPoint((left + right) / 2, y)));
    })""")
