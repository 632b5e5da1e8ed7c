"""Networks that are awkward to export."""

import numpy as np
import torch
from torch import nn


class Encoding(nn.Module):
    def __init__(self, rules, moves=4):
        super().__init__()
        self.moves, self.tokens, self.out = moves, nn.Embedding(49, 4), nn.Linear(36 + 4 * moves, 47)

    def encode(self, views):
        tokens = views.history[:, : self.moves, 1].astype(np.int64) + 1
        return {"unused": views.seat, "tokens": tokens, "hand": views.observation[:, :36] / 2}

    def forward(self, hand, tokens, unused):
        return self.out(torch.cat([hand, self.tokens(tokens).flatten(1)], 1))


class FixingSizes(nn.Module):
    """`len` and `int` turn sizes into constants of a trace."""

    inputs = ("action_mask", "history")

    def __init__(self, rules):
        super().__init__()
        self.tokens, self.lstm = nn.Embedding(49, 4), nn.LSTM(4, 47, batch_first=True)
        self.norm, self.dropout = nn.BatchNorm1d(47), nn.Dropout(0.5)

    def forward(self, history, action_mask):
        last = ((history[..., 1] >= 0).sum(1) - 1).clamp(min=0)
        states, _ = self.lstm(self.tokens(history[:, : int(last.max()) + 1, 1] + 1))
        logits = self.dropout(self.norm(states[torch.arange(len(history)), last]))
        return logits.masked_fill(~action_mask, -torch.inf)


class Newer(nn.Sequential):
    """Only the newer exporter knows this norm."""

    def __init__(self, rules):
        super().__init__(nn.RMSNorm(799), nn.Linear(799, 47))

    def forward(self, observation):
        return super().forward(observation)


class Packing(nn.Module):
    """No exporter can handle it, and the tracer prints its whole graph as it fails."""

    inputs = ("history",)

    def __init__(self, rules):
        super().__init__()
        self.moves, self.gru = nn.Embedding(49, 8), nn.GRU(8, 47, batch_first=True)

    def forward(self, history):
        lengths = (history[..., 1] >= 0).sum(1).clamp(min=1)
        packed = nn.utils.rnn.pack_padded_sequence(self.moves(history[..., 1] + 1), lengths, True, enforce_sorted=False)
        return self.gru(packed)[1][0]


class Noisy(nn.Module):
    def __init__(self, rules):
        super().__init__()
        self.out = nn.Linear(799, 47)

    def forward(self, observation):
        logits = self.out(observation)
        return logits + 10 * torch.rand_like(logits)
