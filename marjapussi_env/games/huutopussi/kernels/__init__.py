"""Huutopussi's rules as kernels. This module is the `g` of `engine/loops`, which lists what each name must be.

A deal has three parts. In the auction (`auction.py`) the players bid for the right to declare. In the exchange the
declarer gets four of his partner's cards, or the widow, lays as many face down, and may raise his bid. Then come the
tricks, between which marriages make trumps and score (`marriages.py`). The declarer's side must reach its contract.
"""

import sys

from marjapussi_env.engine.loops import add_loops

from .actions import allows, pick_action, write_mask
from .dealing import next_deal, open_deal, start_match
from .heuristic import heuristic_action
from .legality import legal_actions
from .moves import move
from .observation import encode, encode_hidden_cards
from .sampling import count_worlds, deal_world
from .scoring import MOST_REWARD, POINTS_PER_REWARD, forfeit, is_for_playouts, playout_value
from .state import ACTIONS, MAX_MOVES, MOVE_BITS, MOVES, ROW, ROW_SIZE, cards_held, dealt_hand
from .tally import tally_deal
from .views import blank, face_down_to_come, unseen_cards

add_loops(sys.modules[__name__])
