"""Uses two torch threads, and then has forked workers load and play models. Without care they hang."""

import gymnasium
import numpy as np
import torch

import marjapussi_env as mp

torch.set_num_threads(2)
big = torch.ones(512, 512)
assert (big @ big + 1).sum() > 0


def wide(observations, masks):
    return (big + 1).sum() * torch.from_numpy(masks)


for opponents in ("pretrained", mp.PolicyAgent(wide)):
    envs = gymnasium.make_vec("marjapussi/Marjapussi-v0", 2, "async", {"context": "fork"}, opponents=opponents)
    try:
        envs.reset_async(seed=0)
        _, infos = envs.reset_wait(timeout=60)
        envs.step_async(np.argmax(infos["action_mask"], axis=1))
        envs.step_wait(timeout=60)
    finally:
        envs.close(terminate=True)
assert torch.get_num_threads() == 2
