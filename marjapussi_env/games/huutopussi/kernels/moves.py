"""What each action does to the row."""

from marjapussi_env.engine.bits import count, has
from marjapussi_env.engine.cards import CARDS, HALVES, suit_of
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.tricks import add_to_trick, shown_lacking, take_trick

from . import state as s
from .auction import call, lay_face_down, settle_contract
from .legality import duties, legal_actions
from .marriages import note_half_played, speak
from .scoring import score_deal
from .state import Row


@kernel
def _play_card(row: Row, seat: int, card: int) -> None:
    row[s.LACKS + seat] |= shown_lacking(duties(row), card)
    if has(HALVES, card):
        note_half_played(row, seat, suit_of(card), card)
    add_to_trick(row, seat, card, row[s.PHASE] != s.FOLLOW)
    row[s.PHASE] = s.FOLLOW
    if count(row[s.TRICK]) == row[s.PLAYERS]:
        take_trick(row)
        row[s.PHASE] = s.OVER if row[s.TRICKS_DONE] == row[s.HAND_SIZE] else s.DECLARE


@kernel
def move(row: Row, action: int) -> bool:
    """Make a legal move, and say whether it ended the deal. An ended deal is scored and stays on the table."""
    seat, phase = row[s.TURN], row[s.PHASE]
    s.write_move(row, row[s.MOVE_COUNT], seat, action)
    row[s.MOVE_COUNT] += 1
    if phase >= s.LEAD and action < CARDS:
        _play_card(row, seat, action)
    elif phase >= s.LEAD:
        speak(row, seat, action)
    elif phase == s.AUCTION:
        call(row, seat, action)
    elif phase == s.RAISE:
        settle_contract(row, action)
    else:
        lay_face_down(row, seat, action)
    if row[s.PHASE] == s.OVER:
        score_deal(row)
        return True
    row[s.LEGAL] = legal_actions(row)
    return False
