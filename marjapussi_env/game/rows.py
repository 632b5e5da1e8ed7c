"""The way in to the rows behind games and views, for this package's other folders. It is not for users.

Others read rows, and wrap rows of their own. A game's row is changed only here, in `game/`, or by `envs/` with kernels.
"""

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.cards import ACTIONS
from ..engine.legality import legal_actions
from ..engine.moves import move
from ..engine.views import blank_all
from .deals import Deals
from .game import Game, ViewBatch
from .position import Position
from .rules import Rules, rules_of
from .setup import deal_hands


def row_of(position: Position) -> s.Row:
    """Read-only, and not a copy."""
    row = position._row.view()
    row.setflags(write=False)
    return row


def rows_of(views: ViewBatch) -> s.Rows:
    """Read-only, and not a copy."""
    rows = views._rows.view()
    rows.setflags(write=False)
    return rows


def rows_behind(deals: Deals) -> s.Rows:
    """Not a copy, and only to be read."""
    return deals._rows


def field_of(views: ViewBatch, field: int) -> s.Ints:
    """A copy of one word of each view's row, such as `state.LEGAL`."""
    return views._rows[:, field].copy()


def legal_masks(views: ViewBatch) -> NDArray[np.bool_]:
    """The action masks, afresh: no caller can have written into these, and they need no observation."""
    return as_masks(views._rows[:, s.LEGAL])


def as_masks(action_sets: s.Ints) -> NDArray[np.bool_]:
    words = action_sets.astype("<i8")[:, None].view(np.uint8)
    return np.unpackbits(words, axis=1, count=ACTIONS, bitorder="little").view(np.bool_)


def live_row(game: Game) -> s.Row:
    """The row itself, for an environment to run kernels on."""
    return game._row


def game_on(rules: Rules, row: s.Row) -> Game:
    """A game that plays on in this very row."""
    return Game._of(rules, row)


def copy_as_game(row: s.Row) -> Game:
    """The row of an ended episode has no legal action, but in the copy its match may go on."""
    row = row.copy()
    row[s.LEGAL] = legal_actions(row)
    return Game._of(rules_of(row), row)


def views_of(rows: s.Rows, seats: s.Ints) -> ViewBatch:
    """What each of `seats` sees of the game in its row."""
    views = np.empty_like(rows)
    blank_all(rows, seats, views)
    return ViewBatch(views, seats)


def worlds_of(views: ViewBatch, samples: int, key: int) -> s.Rows:
    """Fresh rows of games that the viewers could be in, as (views, samples, row)."""
    return views._worlds(samples, key)


def finished_deal(game: Game, last_card: int) -> Game:
    """A copy after the deal's last card, which must be legal: scored, but not dealt again."""
    finished = game.clone()
    move(finished._row, last_card)
    return finished


def set_dealer(game: Game, seat: int) -> None:
    """For a deal that has no moves yet. `set_hands` must follow."""
    game._row[s.DEALER] = seat


def set_hands(game: Game, hands: object) -> None:
    """Open the deal anew with these hands, which are checked."""
    deal_hands(game.rules, game._row, hands)
