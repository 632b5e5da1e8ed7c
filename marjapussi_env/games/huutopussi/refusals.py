"""Why an action is illegal, in the words of the rules. The kernels decide; this only explains."""

from marjapussi_env.engine.cards import ACE, ASK_HALF, ASK_WHOLE, CARDS, MARRY, NO, RANKS
from marjapussi_env.game.notation import SUIT_NAMES
from marjapussi_env.game.position import Position
from marjapussi_env.game.refusals import why_not_followed

from .kernels import state as s

# What each phase but the playing of cards takes.
_DUE = {
    "bid": "in the auction a player passes or bids (rule 2.1)",
    "give": "the declarer's partner first gives him four cards (rule 3.1)",
    "return": "the declarer first returns four cards (rule 3.1)",
    "discard": "the declarer first discards three cards (rule 3.2)",
    "raise": "before he leads, the declarer passes or raises his bid (rule 3.3)",
    "answer whole": "a whole question is answered truthfully, with an unmarried suit's marriage or else no (rule 5.3)",
    "answer half": "a half question is answered truthfully, with yes or no (rule 5.4)",
    "after yes": "after a yes the asker marries the suit if he can, and otherwise says no (rule 5.4)",
}


def why_illegal(position: Position, action: int) -> str:
    phase = position.phase
    if position.winners:
        return "the match is over (rule 6.5)"
    if action >= s.FIRST_BID and phase in ("bid", "raise"):
        return _why_too_low(position)
    if action < CARDS and phase in (*position.spec.face_down_phases, "lead", "follow", "declare"):
        return _why_not_card(position, action)
    if phase in _DUE:
        return _DUE[phase]
    if action >= s.PASS:
        return "the auction is over, and so is the time to raise (rules 2.2 and 3.3)"
    if action >= NO:
        return "no question has been asked (rule 5.1)"
    if action >= ASK_WHOLE and position.rules.players == 3:
        return "with three players there is no partner to ask (rule 5.1)"
    if phase == "follow" or not position.tricks:
        return "only the player who has just won a trick may declare or ask (rule 5.1)"
    if phase == "lead":
        return "a trick won gives one declaration or one question, and then its winner leads (rule 5.1)"
    return _why_not_said(position, action)


def _why_too_low(position: Position) -> str:
    if position.phase == "raise":
        return f"a raise must be above the winning bid of {position.bid} (rule 3.3)"
    if position.bid:
        return f"a bid must be above the last one, {position.bid} (rule 2.1)"
    return f"in the German style the lowest bid is {s.LOWEST_GERMAN_BID} (rule 2.1)"


def _why_not_card(position: Position, card: int) -> str:
    hand = position.row.item(s.HANDS + position.turn)
    if not hand >> card & 1:
        return "the card is not in the hand"
    if position.phase == "discard":
        return "aces and tens may not be discarded (rule 3.2)"
    if position.phase != "follow":
        return "the first trick must be led with an ace or, lacking one, a spade (rule 4.2)"
    suit = position.trick[0].action // RANKS
    if not position.tricks and hand >> RANKS * suit + ACE & 1:
        return f"in the first trick, the holder of the ace of {SUIT_NAMES[suit]} must play it (rule 4.2)"
    return why_not_followed(position, card, position.row.item(s.TRUMPS), ("4.1", "4.1", "4.1"))


def _why_not_said(position: Position, action: int) -> str:
    row, seat = position.row, position.turn
    if action == ASK_WHOLE:
        return "after a half question, only halves may be asked (rule 5.5)"
    suit = action - (MARRY if action < ASK_WHOLE else ASK_HALF)
    if suit in {marriage.suit for marriage in position.marriages}:
        return f"{SUIT_NAMES[suit]} are married already (rule 5.2)"
    if action >= ASK_HALF:
        return f"asking half takes the king or the queen of {SUIT_NAMES[suit]} in hand (rule 5.4)"
    if row[s.MAY_NOT_DECLARE] >> seat & 1:
        return "after asking, or a Finnish half question, a player may not declare from his own hand (rule 5.5)"
    return f"declaring takes both the king and the queen of {SUIT_NAMES[suit]} in hand (rule 5.1)"
