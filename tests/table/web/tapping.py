"""Driving the advice page."""

from urllib.parse import quote, unquote

from helpers import texts
from playwright.sync_api import expect

import marjapussi_env as mp

HAND = "AC 10C KC KD AD 8H 7H 8S 6S"
EARLY = f"scores 8 10; hand {HAND}; moves AC 8C 9H 9C"


def link(position, adviser="heuristic"):
    return f"advise?adviser={adviser}#{quote(position)}"


def key(action):
    return f'#entry button[data-action="{action}"]'


def tap(page, *actions):
    for action in actions:
        page.click(f"{key(action)}:enabled")


def tappable(page):
    return set(page.eval_on_selector_all("#entry [data-action]:enabled", "all => all.map(each => each.dataset.action)"))


def shown(page):
    return mp.View.from_position(unquote(page.url.partition("#")[2]))


def changing(page, act):
    """Acts, and waits for another position."""
    before = page.url
    act()
    page.wait_for_url(lambda url: url != before)


def settled(page):
    expect(page.locator("#counsel")).to_have_attribute("aria-busy", "false")


def quick(page):
    page.add_init_script("localStorage.setItem('adviser', 'heuristic')")


def entered(page):
    return " ".join(texts(action for _, action in shown(page).moves))


def reaches(page, moves):
    """Waits until the address has just these moves."""
    page.wait_for_url(lambda url: unquote(url).partition("; moves ")[2] == moves)
