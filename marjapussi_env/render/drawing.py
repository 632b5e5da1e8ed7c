"""Drawing the table: hands, the trick, what was said, and a panel with trumps, marriages and scores.

Each game's `drawing` adds its piles, its speech bubbles and each side's progress.
"""

import textwrap
from types import ModuleType

from ..engine.cards import ASK_HALF, ASK_WHOLE, CARDS, JACK, KING, MARRY, NO, RANKS
from ..game.game import Game, View
from ..game.notation import RANK_NAMES, SUIT_NAMES, SUIT_SYMBOLS
from ..game.position import Position
from .canvas import Canvas, text_width
from .text import counted, side_name, status_text

WIDTH, HEIGHT, PANEL = 960, 608, 216
NIGHT, WOOD, FELT, FELT_LIGHT, SLATE = "#17211f", "#5b3a24", "#1b5e46", "#217053", "#24322f"
PAPER, INK, MUTED, GOLD, BACK = "#fcfaf4", "#1c1c22", "#9db3aa", "#f3c54e", "#8e2a3c"
TRACK = "#41544f"
SUIT_COLOURS = ("#1d6b3c", "#d2590f", "#c3202f", INK)
SIDE_COLOURS = ("#8ecbff", "#ffb38a", "#d5b3ff")
CARD_WIDTH, CARD_HEIGHT = 56, 80
_CORNER_WIDTH = 21  # that a card's rank and suit need at full size
CENTRE_X, CENTRE_Y = (WIDTH - PANEL) / 2, 300

# By table size and place from the viewer: the centres of the name, the hand, the card played and the speech.
Point = tuple[float, float]
_SOUTH = ((CENTRE_X, 470), (CENTRE_X, 534), (CENTRE_X, 372), (CENTRE_X, 436))
_PLACES: dict[int, tuple[tuple[Point, ...], ...]] = {
    4: (
        _SOUTH,
        ((150, 236), (150, 300), (CENTRE_X - 64, 300), (150, 200)),
        ((CENTRE_X, 130), (CENTRE_X, 68), (CENTRE_X, 228), (CENTRE_X, 164)),
        ((594, 236), (594, 300), (CENTRE_X + 64, 300), (594, 200)),
    ),
    3: (
        _SOUTH,
        ((196, 150), (196, 88), (CENTRE_X - 48, 276), (196, 186)),
        ((548, 150), (548, 88), (CENTRE_X + 48, 276), (548, 186)),
    ),
}


def _card(
    canvas: Canvas,
    x: float,
    y: float,
    card: int | None,
    ring: str | None = None,
    dim: bool = False,
    visible: float = CARD_WIDTH,
) -> None:
    """Draw a card, face down if it is None. The next card in a fan leaves only `visible` pixels of it."""
    if ring:
        canvas.box(x, y, CARD_WIDTH + 8, CARD_HEIGHT + 8, 9, ring)
    canvas.box(x - 0.5, y + 0.5, CARD_WIDTH + 2, CARD_HEIGHT + 2, 7, "#000000", 0.35)
    canvas.box(x, y, CARD_WIDTH, CARD_HEIGHT, 6, PAPER)
    if card is None:
        canvas.box(x, y, CARD_WIDTH - 6, CARD_HEIGHT - 6, 4, BACK)
        for across, down in ((-6, -2), (6, -2), (0, 8)):  # three berries: marjapussi is a bag of them
            canvas.box(x + across, y + down, 11, 11, 5.5, "#e58b98")
        return
    suit, rank = divmod(card, RANKS)
    covered, scale = visible < CARD_WIDTH - 8, min(visible / _CORNER_WIDTH, 1)
    colour, corner = SUIT_COLOURS[suit], x - CARD_WIDTH / 2 + 11.5 * scale
    if JACK <= rank <= KING and not covered:
        canvas.box(x + 9, y + 15, 30, 42, 4, colour, 0.12)
    canvas.text(corner, y - 28, RANK_NAMES[rank], scale * (14 if len(RANK_NAMES[rank]) > 1 else 17), colour, bold=True)
    canvas.text(corner, y - 11, SUIT_SYMBOLS[suit], scale * 16, colour)
    if not covered:
        canvas.text(x + 9, y + 16, SUIT_SYMBOLS[suit], 31, colour)
    if dim:
        canvas.box(x, y, CARD_WIDTH, CARD_HEIGHT, 6, FELT, 0.3)


def draw_fan(
    canvas: Canvas, at: Point, cards: list[int] | list[None], room: float, playable: list[int] | None = None
) -> None:
    """Draw cards side by side, at most `room` wide. If any are `playable`, the others are dimmed."""
    step = min(
        CARD_WIDTH + 4 if any(card is not None for card in cards) else 16, (room - CARD_WIDTH) / max(len(cards) - 1, 1)
    )
    for index, card in enumerate(cards):
        x = at[0] + step * (index - (len(cards) - 1) / 2)
        visible = step if index < len(cards) - 1 else CARD_WIDTH
        _card(canvas, x, at[1], card, dim=bool(playable) and card not in (playable or ()), visible=visible)


def _label(canvas: Canvas, at: Point, text: str, fill: str, colour: str, size: float = 13) -> None:
    canvas.box(*at, text_width(text, size, bold=True) + 22, size + 12, (size + 12) / 2, fill)
    canvas.text(*at, text, size, colour, bold=True)


def speech(action: int) -> str:
    """The words in the bubble of a declaration, a question or an answer."""
    if action < ASK_WHOLE:
        return f"Marriage in {SUIT_SYMBOLS[action - MARRY]}"
    if ASK_HALF <= action < NO:
        return f"Half in {SUIT_SYMBOLS[action - ASK_HALF]}?"
    return "Whole?" if action == ASK_WHOLE else "No." if action == NO else "Yes!"


def _seats(canvas: Canvas, position: Game | View, viewer: int, own: ModuleType) -> None:
    rules, said, winners = position.rules, own.bubbles(position), position.trick_winners
    # Between tricks the last one stays on the table, so that it can be read.
    trick = dict(position.trick or (position.tricks[-1] if winners else []))
    taking = position.winning if position.trick or not winners else winners[-1]
    for place, (name_at, hand_at, card_at, speech_at) in enumerate(_PLACES[rules.players]):
        seat = (viewer + place) % rules.players
        to_act = seat == position.turn and not position.winners
        room = 660 if place == 0 else 330 if rules.players == 3 or place == 2 else 236
        if isinstance(position, Game) or place == 0:
            cards = position.hand(seat) if isinstance(position, Game) else position.hand
            by_suit = sorted(cards, key=lambda card: (card // RANKS, -card))
            playable = [action for action in position.legal_actions() if action < CARDS] if to_act else None
            draw_fan(canvas, hand_at, by_suit, room, playable)
        else:
            draw_fan(canvas, hand_at, [None] * position.hand_sizes[seat], room)
        notes = ["dealer"] if seat == position.dealer else []
        notes += [counted(winners.count(seat), "trick")] if seat in winners else []
        name = " · ".join([f"Seat {seat}", *notes])
        _label(
            canvas, name_at, name, GOLD if to_act else NIGHT, INK if to_act else SIDE_COLOURS[seat % rules.sides], 12
        )
        if seat in trick:
            _card(canvas, *card_at, trick[seat], ring=GOLD if seat == taking else None, dim=not position.trick)
        if words := [text for speaker, text in said if speaker == seat]:
            _label(canvas, speech_at, "  ".join(words), PAPER, INK, 15)


def draw_pile(
    canvas: Canvas, cards: list[int] | list[None], label: str, at: Point = (116, 366), room: float = 116
) -> None:
    """Draw a few cards that lie apart, such as the widow, with a label under them."""
    draw_fan(canvas, at, cards, room)
    canvas.text(at[0], at[1] + 54, label, 12, PAPER)


def draw_suit(canvas: Canvas, x: float, y: float, suit: int, size: int) -> None:
    canvas.box(x, y, size, size, size / 5, PAPER)
    canvas.text(x, y, SUIT_SYMBOLS[suit], size * 0.8, SUIT_COLOURS[suit])


def _panel(canvas: Canvas, position: Position, own: ModuleType) -> None:
    left, right, rules, marriages = WIDTH - PANEL + 12, WIDTH - 20, position.rules, position.marriages
    canvas.text(left, 34, position.spec.title, 22, PAPER, bold=True, align="left")
    notes = [f"Deal {position.deal_number + 1}", position.spec.part("words").score_note(position)]
    canvas.text(left, 60, ", ".join(filter(None, notes)), 13, MUTED, align="left")

    canvas.box((left + right) / 2, 112, right - left, 56, 10, SLATE)
    if position.trumps is None:
        canvas.text((left + right) / 2, 112, "No trumps yet", 14, MUTED)
    else:
        draw_suit(canvas, left + 30, 112, position.trumps, 38)
        canvas.text(left + 60, 103, SUIT_NAMES[position.trumps].capitalize(), 16, PAPER, bold=True, align="left")
        canvas.text(left + 60, 123, "are trumps", 12, MUTED, align="left")

    for side, score in enumerate(position.scores):
        top, colour = 152 + 122 * side, SIDE_COLOURS[side]
        canvas.box((left + right) / 2, top + 56, right - left, 112, 10, SLATE)
        name = side_name(rules, side).capitalize()
        canvas.text(left + 12, top + 23, name, 14, colour, bold=True, align="left")
        room = right - left - 32 - text_width(name, 14, bold=True)
        size = min(24, room / text_width(str(score), 1, bold=True))
        canvas.text(right - 12, top + 23, str(score), size, PAPER, bold=True, align="right")
        own.draw_progress(canvas, position, side, left, top)
        suits = [each.suit for each in marriages if each.side == side]
        canvas.text(left + 12, top + 95, "married" if suits else "no marriage", 12, MUTED, align="left")
        for index, suit in enumerate(suits):
            draw_suit(canvas, left + 80 + 25 * index, top + 95, suit, 21)

    for index, line in enumerate(textwrap.wrap(status_text(position), 23)):
        canvas.text(left, 540 + 20 * index, line, 14, GOLD, align="left")


def draw_position(position: Game | View) -> Canvas:
    canvas = Canvas(WIDTH, HEIGHT, NIGHT)
    canvas.box(CENTRE_X, HEIGHT / 2, WIDTH - PANEL - 16, HEIGHT - 16, 48, WOOD)
    canvas.box(CENTRE_X, HEIGHT / 2, WIDTH - PANEL - 36, HEIGHT - 36, 39, FELT)
    canvas.box(CENTRE_X, CENTRE_Y + (24 if position.rules.players == 3 else 0), 204, 244, 70, FELT_LIGHT)
    own = position.spec.part("drawing")
    own.draw_piles(canvas, position)
    _seats(canvas, position, position.seat if isinstance(position, View) else 0, own)
    _panel(canvas, position, own)
    return canvas
