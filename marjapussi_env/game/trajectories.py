"""Recorded deals as arrays, with a row for each move."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from .game import ViewBatch
from .played import PlayedDeals
from .spec import GameSpec

Stretch = tuple[PlayedDeals, range]  # a match, and a range of its deals


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A match as arrays with a row per move, each as the seat that made the move saw it."""

    observation: s.Bytes
    action_mask: s.Bytes
    action: s.Ints
    seat: s.Ints
    deal: s.Ints
    deal_reward: NDArray[np.float32]  # the `points` reward that the seat got for that deal
    outcome: NDArray[np.float32]  # the `win` reward that the seat got for the match; 0 if it is unfinished


def replayed(spec: GameSpec, stretches: Sequence[Stretch]) -> tuple[Trajectory, s.Rows, ViewBatch]:
    """All the stretches' moves as one trajectory, with the game's row and the mover's view before each move."""
    moves = [match.moves[deal] for match, deals in stretches for deal in deals]
    lengths, actions = np.array([len(each) for each in moves]), np.frombuffer(b"".join(moves), np.int8).astype(np.int64)
    starts = np.concatenate([match.rows[deals.start : deals.stop] for match, deals in stretches])
    rows = np.empty((len(actions), spec.kernels.ROW_SIZE), np.int64)
    spec.kernels.replay_deals(starts, lengths, actions, rows)

    seats, places = rows[:, s.TURN].copy(), np.repeat(np.arange(len(moves)), lengths)
    deal_ends = np.concatenate([match.rows[deals.start + 1 : deals.stop + 1] for match, deals in stretches])
    match_ends = np.array([match.rows[-1] for match, deals in stretches for _ in deals])
    points, wins = np.empty(len(rows), np.float32), np.empty(len(rows), np.float32)
    spec.kernels.write_rewards(deal_ends, places, seats, True, points)
    spec.kernels.write_rewards(match_ends, places, seats, False, wins)
    numbers = np.array([deal for _, deals in stretches for deal in deals])
    views = ViewBatch.of_games(spec, rows, seats)
    trajectory = Trajectory(views.observation, views.action_mask, actions, views.seat, numbers[places], points, wins)
    return trajectory, rows, views
