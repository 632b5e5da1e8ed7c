"""Why an action is illegal, in the words of the rules. The engine decides; this only explains."""

from marjapussi_env.engine.cards import ASK_HALF, ASK_WHOLE, CARDS, DECKS, MARRY, NO
from marjapussi_env.game.notation import SUIT_NAMES
from marjapussi_env.game.position import Position
from marjapussi_env.game.refusals import why_not_followed

from .kernels import state as s
from .kernels.legality import duties


def why_illegal(position: Position, action: int) -> str:
    """The rule that an illegal action breaks, as a phrase for an error message."""
    phase = position.phase
    if position.winners:
        return "the match is over (rule 6.5)"
    if phase == "answer whole":
        return "a whole question is answered truthfully, with an undeclared marriage or else with no (rule 4.3)"
    if phase == "answer half":
        return "a half question is answered truthfully, with yes or no (rules 4.4 and 4.5)"
    if action < CARDS:
        return _card_reason(position, action)
    if action >= NO:
        return "no question has been asked (rule 4.3)"
    if action >= ASK_WHOLE and position.rules.players == 3:
        return "with three players there is no partner to ask (rule 4.3)"
    if phase == "discard":
        return "the widow's taker discards first (rule 5.3)"
    if phase == "follow" or not position.tricks:
        return "only the player who has just won a trick may declare or ask (rule 4.1)"
    if phase == "lead":
        return "a trick won gives one marriage or one round of questions, and then its winner leads (rules 4.1 and 4.4)"
    return _marriage_reason(position, action)


def _card_reason(position: Position, card: int) -> str:
    row = position.row
    hand = int(row[s.HANDS + position.turn])
    if not DECKS[position.rules.deck] >> card & 1:
        return f"the {position.rules.deck}-card deck has no such card (rule 1.2)"
    if not hand >> card & 1:
        return "the card is not in the hand"
    if position.phase == "discard":
        return "aces and tens may not be discarded (rule 5.2)"
    if position.phase != "follow":
        if position.tricks:
            return f"after a small marriage its suit, {SUIT_NAMES[position.marriages[-1].suit]}, must be led (rule 4.7)"
        return "the first trick must be led with an ace or, lacking one, a spade (rule 7, ace_spade_lead)"
    *_, trumps = duties(row)
    return why_not_followed(position, card, trumps, ("3.2", "3.3", "3.4"))


def _marriage_reason(position: Position, action: int) -> str:
    married = {marriage.suit for marriage in position.marriages}
    if action == ASK_WHOLE:
        if position.phase == "after no":
            return "the whole question has been answered (rule 4.4)"
        if len(married) == len(SUIT_NAMES):
            return "every suit is married (rule 4.3)"
        return "a player with a marriage of his own to declare may not ask (rule 4.3)"
    suit = action - (MARRY if action < ASK_WHOLE else ASK_HALF)
    if suit in married:
        return f"{SUIT_NAMES[suit]} are married already (rule 4.1)"
    if action < ASK_WHOLE:
        return f"declaring takes both the king and the queen of {SUIT_NAMES[suit]} in hand (rule 4.2)"
    if position.phase == "declare":
        return "half is asked only after a no to the whole question (rule 4.4)"
    return f"asking half takes the king or the queen of {SUIT_NAMES[suit]} in hand (rule 4.4)"
