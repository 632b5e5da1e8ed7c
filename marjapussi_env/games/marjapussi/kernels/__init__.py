"""Marjapussi's rules as kernels. This module is the `g` of `engine/loops`, which lists what each name must be."""

import sys

from marjapussi_env.engine.bits import has as allows
from marjapussi_env.engine.loops import add_loops
from marjapussi_env.engine.randomness import pick as pick_action

from .dealing import next_deal, open_deal, start_match
from .heuristic import heuristic_action
from .legality import legal_actions, write_mask
from .moves import move
from .observation import encode, encode_hidden_cards
from .sampling import count_worlds, deal_world
from .scoring import MOST_REWARD, POINTS_PER_REWARD, forfeit, is_for_playouts, playout_value
from .state import ACTIONS, MAX_MOVES, MOVE_BITS, MOVES, ROW, ROW_SIZE, cards_held, dealt_hand
from .tally import tally_deal
from .views import blank, face_down_to_come, unseen_cards

add_loops(sys.modules[__name__])
