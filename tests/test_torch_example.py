import numpy as np
import torch
from learners import check_in_arena, check_moves, example, points_reward

import marjapussi_env as mp


def test_each_move_is_paid_its_own_seats_reward(rules, monkeypatch):
    """With lambda 1, a move's return is just what its seat got for the deal."""
    script, env = example("torch", monkeypatch), mp.BatchEnv(rules, 64, seed=0, episode="deal", skip_forced=True)
    monkeypatch.setattr(script, "LAMBDA", 1.0)
    monkeypatch.setattr(script, "HORIZON", 80)
    due, seats, open_moves, step = np.full((80, 64), np.nan), [], [[] for _ in range(64)], env.step

    def watched(actions):
        seats.append(env.views().seat)
        for moves in open_moves:
            moves.append(len(seats) - 1)
        result = step(actions)
        for place, index in enumerate(result.final.indices):
            for t in open_moves[index]:
                due[t, index] = points_reward(result.final.game(place), seats[t][index])
            open_moves[index].clear()
        return result

    monkeypatch.setattr(env, "step", watched)
    env.reset()
    torch.manual_seed(0)
    observations, masks, actions, _, returns, _ = (each.numpy() for each in script.collect(script.build(rules), env))
    finished = ~np.isnan(due.ravel())
    assert np.allclose(returns[finished], due.ravel()[finished], atol=1e-5)
    assert set(np.ravel(seats)[finished]) == set(range(rules.players))
    check_moves(rules, observations, masks, actions)


def test_it_trains_and_enters_the_arena(players, marjapussi, monkeypatch):
    example("torch", monkeypatch).train(players, steps=1)
    check_in_arena(marjapussi, "torch", players)
