"""The compiled loops, each written once for all games as a closure over a game's module of kernels, `g`.

That module gives these. `row` is a whole game, and `view` is a row with what one seat has not seen blanked.

| name | |
| --- | --- |
| `ROW`, `ROW_SIZE` | the row's layout, which begins with the fields of `engine/state.py` |
| `MOVES`, `MOVE_BITS`, `MAX_MOVES` | where the row packs a deal's moves, the bits of each, and how many there may be |
| `ACTIONS` | the number of actions |
| `POINTS_PER_REWARD`, `MOST_REWARD` | the score that the `points` reward counts as 1, and a bound on that reward |
| `start_match(row, seed, scores)`, `next_deal(row)`, `open_deal(row)` | the last starts play with the row's hands |
| `legal_actions(row)` | the word for `LEGAL` |
| `allows(legal, action)`, `pick_action(word, legal)`, `write_mask(legal, mask)` | reading that word |
| `move(row, action)`, `forfeit(row)` | the first says whether it ended the deal, which it then has scored |
| `blank(row, seat, view)`, `encode(row, seat, out)`, `encode_hidden_cards(row, seat, state)` | what a seat sees |
| `cards_held(row, seat)`, `dealt_hand(row, seat)`, `unseen_cards(row, seat)` | a count, and two sets of cards |
| `count_worlds(view, seat, work)`, `deal_world(view, seat, work, census, number, key, world)` | see `sampling` |
| `face_down_to_come(world, row)` | the cards that `row`'s next move might as well lay, if it is face down |
| `tally_deal(row, tallies)` | counts a scored deal for the arena |
| `heuristic_action(view)`, `is_for_playouts(view)`, `playout_value(row, side)` | for the baselines |

`LEGAL` has a bit for each action that fits. A game with more may keep a code for the rest in its high bits, but only
beside an action that has its own bit. So no bits always means no action, and one bit a forced one.
"""

from types import ModuleType

from . import arena, batch, one_seat, playout, replay, search, turns, views


def add_loops(g: ModuleType) -> None:
    """Add every loop to a game's module of kernels. None is compiled until it is called."""
    for loops in (turns, views, batch, one_seat, arena, replay, playout, search):
        loops.add_to(g)
