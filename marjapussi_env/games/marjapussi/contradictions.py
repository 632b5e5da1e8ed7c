"""Error messages for a move that contradicts what one seat has seen of a deal. `stories.py` decides that it does."""

from marjapussi_env.engine.cards import ASK_HALF, ASK_WHOLE, CARDS, MARRY, NO, RANKS, YES, halves_of
from marjapussi_env.engine.sampling import workspace
from marjapussi_env.engine.tricks import shown_lacking
from marjapussi_env.game.notation import CARD_TEXTS, SUIT_NAMES, cards_text, members
from marjapussi_env.game.position import Position

from .kernels import count_worlds, unseen_cards
from .kernels import state as s
from .kernels.legality import duties
from .refusals import why_illegal
from .rules import Rules


def contradiction(rules: Rules, rows: list[s.Row], viewer: int, action: int, after: s.Row | None) -> str:
    """The reason why an action cannot come next.

    `rows` are the views before each move so far and before this one. `after` is the view after it, or None if no hand
    could make it.
    """
    row, view = rows[-1], Position(rules, rows[-1])
    if action == s.HIDDEN_DISCARD:
        return "a seat sees its own discards, so name the card" if view.phase == "discard" else "no discard is due"
    if view.turn == viewer:
        return why_illegal(view, action)
    if view.phase == "discard":
        return f"the widow's taker has {row[s.DISCARDS_DUE]} to discard first, face down; write ?? for each (rule 5.1)"
    plays_card = action < CARDS and not view.phase.startswith("answer") and row[s.DECK] >> action & 1
    if after is None and not plays_card:
        return why_illegal(view, action)
    why = _why_not_played(rules, rows, viewer, action) if plays_card else _why_not_said(rules, rows, viewer, action)
    return why or _why_no_deal_fits(row if after is None else after, viewer)


def _why_not_held(rules: Rules, rows: list[s.Row], viewer: int, card: int) -> str | None:
    """The reason why the seat to act is known not to hold a card, or None if it may."""
    row, view, name = rows[-1], Position(rules, rows[-1]), CARD_TEXTS[card]
    for number, trick in enumerate([*view.tricks, view.trick], 1):
        if any(played == card for _, played in trick):
            return f"{name} was played in trick {number}"
    if row[s.HANDS + viewer] >> card & 1:
        return f"{name} is in seat {viewer}'s hand"
    if card in view.discards:
        return f"seat {viewer} discarded {name}"
    lacks = [each[s.LACKS + view.turn] >> card & 1 for each in rows]
    if not lacks[-1]:
        return None
    if all(lacks):
        return f"the ace of clubs made seat {view.forehand} the forehand (rule 2.2)"
    index = max(index for index, known in enumerate(lacks) if not known)
    return _shown_by(rows[index], *view.moves[index], card)


def _shown_by(before: s.Row, seat: int, action: int, card: int) -> str:
    """How a seat's earlier `action` showed that it lacks the card."""
    suit, won = SUIT_NAMES[card // RANKS], before[s.TRICKS_DONE]
    if action == NO:
        return f"seat {seat} denied having a half in {suit} after trick {won}"
    if action >= CARDS:
        holders = f"seats {before[s.LEADER]} and {seat}" if action == YES else f"seat {seat}"
        return f"{holders} showed the marriage in {suit} after trick {won}"
    if not shown_lacking(duties(before), action) >> card & 1:
        return f"seat {seat} had shown no marriage in {suit}, and played {CARD_TEXTS[action]} in trick {won + 1}"
    if before[s.PHASE] != s.FOLLOW and won == 0:
        return f"seat {seat} would have had to lead {CARD_TEXTS[card]} before {CARD_TEXTS[action]} in trick 1"
    if card // RANKS != action // RANKS:
        return f"seat {seat} showed no {suit} in trick {won + 1}"
    return f"seat {seat} would have had to take trick {won + 1} with it, and played {CARD_TEXTS[action]} (rule 3.4)"


def _why_not_played(rules: Rules, rows: list[s.Row], viewer: int, card: int) -> str | None:
    """The reason why the seat to act cannot have played this card, if there is a simple one."""
    if why := _why_not_held(rules, rows, viewer, card):
        return why
    row = rows[-1].copy()
    seat = row.item(s.TURN)
    due = shown_lacking(duties(row), card) & unseen_cards(row, viewer) & ~row.item(s.LACKS + seat)
    # Cards that the seat is known to hold make the clearest reason.
    for cards in (*(1 << each for each in members(due)), *(due & halves_of(suit) for suit in range(4)), due):
        row[s.LACKS + seat] = rows[-1][s.LACKS + seat] | cards
        if count_worlds(row, viewer, workspace())[0] == 0:
            row[s.HANDS + seat] = cards | 1 << card
            held = cards_text(members(cards), " or ")
            return f"seat {seat} must hold {held}, and {why_illegal(Position(rules, row), card)}"
    return None


def _why_not_said(rules: Rules, rows: list[s.Row], viewer: int, action: int) -> str | None:
    """The reason why the seat to act cannot have said this, if there is a simple one."""
    row = rows[-1]
    seat = row.item(s.TURN)
    if action == ASK_WHOLE or (action == NO and row[s.PHASE] == s.ANSWER_WHOLE):
        return f"seat {seat} must hold a marriage, since its cards can be nowhere else (rule 4.3)"
    suit = row.item(s.SUIT_ASKED) if action >= NO else action - (MARRY if action < ASK_WHOLE else ASK_HALF)
    if action == NO:
        return f"seat {seat} must hold the other half in {SUIT_NAMES[suit]}, since it can be nowhere else (rule 4.4)"
    whys = [why for card in members(halves_of(suit)) if (why := _why_not_held(rules, rows, viewer, card))]
    if action < ASK_WHOLE and s.suits_not_wed(row, seat) >> suit & 1:
        whys.append(f"an earlier whole question showed that seat {seat} has no marriage in {SUIT_NAMES[suit]}")
    if action < ASK_WHOLE:
        return whys[0] if whys else None
    if len(whys) == 2 or (action == YES and whys and row[s.LEADER] != viewer):
        return " and ".join(dict.fromkeys(whys))
    return None


def _why_no_deal_fits(row: s.Row, viewer: int) -> str:
    """The reason of last resort: the unseen cards cannot be dealt to fit what the seats have shown."""
    unseen, others = unseen_cards(row, viewer), [seat for seat in range(row[s.PLAYERS]) if seat != viewer]
    homeless = unseen
    for seat in others:
        held, possible = s.cards_held(row, seat), members(unseen & ~row[s.LACKS + seat])
        if len(possible) < held:
            some = f"only {cards_text(possible)}" if possible else "none of the unseen ones"
            return f"seat {seat} would have {held} {'card' if held == 1 else 'cards'} left, and could hold {some}"
        homeless &= row.item(s.LACKS + seat) if held else unseen
    if homeless and (row[s.PLAYERS] == 4 or row[s.TAKER] == viewer):
        return f"nobody could then hold {cards_text(members(homeless))}"
    return "the unseen cards could not then be shared out to fit what each seat has shown"
