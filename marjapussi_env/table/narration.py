"""Scenes as lines of text, for a person in the terminal."""

from collections.abc import Iterator

from ..engine.cards import CARDS
from ..game.game import Game, View
from ..game.notation import SUIT_LETTERS, SUIT_NAMES, card_ids
from ..render.table_words import seat_names, side_names
from ..render.text import hand_text
from .scenes import Scene, result, scene_of


def _cards(texts: list[str]) -> str:
    return hand_text(card_ids("cards", texts))


def _by_side(view: View, points: list[int]) -> str:
    return ", ".join(f"{name} {each}" for name, each in zip(side_names(view.rules, view.seat), points, strict=True))


def deal_heading(view: View) -> str:
    note = scene_of(view, view.seat)["note"]
    return f"=== Deal {view.deal_number + 1}. {_by_side(view, list(view.scores))}{f'; {note}' if note else ''} ==="


def hand_line(view: View) -> str:
    return f"Your hand: {hand_text(view.hand)}    Trumps: {'none' if view.trumps is None else SUIT_NAMES[view.trumps]}"


def trick_won_line(view: View) -> str:
    """Who won the last finished trick."""
    winner = seat_names(view.rules, view.seat)[view.trick_winners[-1]].replace("You", "you")
    return f"Trick {len(view.tricks)} goes to {winner}."


def score_lines(finished: Game, person: int) -> Iterator[str]:
    """Each side's account of a finished deal, and the verdicts."""
    scored = result(finished, person)
    for name, account in zip(side_names(finished.rules, person), scored["accounts"], strict=True):
        yield f"\n{name}: from {account['before']} to {account['after']}."
        yield from (f"  {pile.capitalize()} {_cards(account[pile])}" for pile in ("won", "discards") if account[pile])
        if account["haul"]:
            yield f"  {account['haul']}"
        if count := account["count"]:
            added = " + ".join(f"{label.lower()} {points}" for label, points in count)
            total = f" = {sum(points for _, points in count)}" if len(count) > 1 else ""
            yield f"  Points: {added}{total}"
        yield from (f"  {label}: {points:+}" for label, points in account["items"])
        if account["note"]:
            yield f"  {account['note']}"
    yield from (f"\n{line}" for line in reversed(scored["verdicts"]))


def _opening_lines(view: View, now: Scene) -> Iterator[str]:
    yield f"\n{deal_heading(view)}"
    if now["auction"] and now["auction"]["why"]:
        yield now["auction"]["why"]


def narration(game: Game, person: int, before: Game | None) -> Iterator[str]:
    """The lines that tell a person of a moment. `before` is the last one that they were told of."""
    view, seats = game.view(person), seat_names(game.rules, person)
    now = scene_of(view, person)
    if before is None or before.deal_number != game.deal_number:
        yield from _opening_lines(view, now)
        return
    earlier, (seat, action) = scene_of(before.view(person), person), view.moves[-1]
    if earlier["laying"]:
        laid = [card for _, card in view.moves[len(before.moves) :]]
        yield f"  {seats[seat]:<6}{hand_text(laid) if laid[0] < CARDS else ' '.join(['??'] * len(laid))}, face down"
    elif action < CARDS:
        yield f"  {seats[seat]:<6}{view.spec.notation.text(action)}"
        if not view.trick:
            yield f"  {trick_won_line(view)}\n"
    said = [each for each in now["talk"] if each not in earlier["talk"]]
    yield from (f'  {seats[each["seat"]]:<6}"{each["text"]}"' for each in said)
    if view.phase == "over":
        yield from score_lines(game, person)


def _contract_line(contract: Scene, seats: list[str]) -> str:
    terms = "" if contract["seat"] is None else f": {contract['points']} by {seats[contract['seat']]}"
    return contract["label"] + terms + (f" ({contract['note']})" if contract["note"] else "")


def turn_lines(view: View) -> Iterator[str]:
    """What a person needs in sight to choose a move."""
    now, seats, sides = scene_of(view, view.seat), seat_names(view.rules, view.seat), side_names(view.rules, view.seat)
    yield ""
    if now["auction"] and now["auction"]["calls"]:
        yield "Auction: " + ", ".join(f"{seats[call['seat']]} {call['text']}" for call in now["auction"]["calls"])
    if now["contract"]:
        taken = now["track"].get("taken")
        yield _contract_line(now["contract"], seats) + (f"    Taken: {_by_side(view, taken)}" if taken else "")
    if now["marriages"]:
        suits = dict(zip(SUIT_LETTERS, SUIT_NAMES, strict=True))
        made = (f"{suits[each['suit']]} ({each['label']}) by {sides[each['side']]}" for each in now["marriages"])
        yield "Marriages: " + "; ".join(made)
    piles = [pile for pile in (now["widow"], *now["exchange"]) if pile and pile["cards"]]
    if piles:
        yield "    ".join(f"{pile['label']}: {_cards(pile['cards'])}" for pile in piles)
    yield hand_line(view)
