"""Networks that could spoil their own results, and honest ones that only look as if they might."""

import numpy as np
import torch
from torch import nn


class Quirky(nn.Module):
    """Its output layer starts at zero, which hides each quirk from a check of a new network's outputs."""

    inputs = ("deal_insight",)

    def __init__(self, rules, quirk):
        super().__init__()
        self.quirk, self.hidden, self.out = quirk, nn.Linear(181, 32), nn.Linear(32, 47)
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.out.bias)
        self.attend = nn.TransformerEncoderLayer(8, 2, 16, 0.1, batch_first=quirk != "mixes rows")
        self.offset = torch.randn(32) if quirk == "unsaved draw" else None if quirk == "caches" else 0

    def forward(self, deal_insight):
        if self.quirk == "writes into its input":
            deal_insight -= 0.5
        else:
            deal_insight = deal_insight - 0.5
        with torch.autocast(
            "cpu", torch.bfloat16, enabled=self.quirk == "bfloat16" or torch.is_autocast_enabled("cpu")
        ):
            hidden = self.attend(self.hidden(deal_insight).view(-1, 4, 8)).flatten(1)
        if self.offset is None:
            self.offset = torch.arange(32.0).cos()
        if self.quirk == "unsaved statistics" and self.training:
            self.offset = hidden.detach().mean(0)
        if self.quirk == "random":
            hidden = nn.functional.dropout(hidden, 0.2)
        if self.quirk == "root of zero":
            hidden = hidden + (0 * hidden).sqrt()
        if self.quirk == "breaks backward":
            hidden = hidden.sigmoid().add_(1)
        logits = self.out(hidden.float() * (1 + self.offset) if self.quirk != "caches" else hidden * self.offset)
        return (
            logits.softmax(1) if self.quirk == "softmax" else logits.squeeze() if self.quirk == "squeezes" else logits
        )


class Noting(Quirky):
    def get_extra_state(self):
        return {"scale": 0.5}

    def set_extra_state(self, state):
        pass


_ONLY = Quirky(None, "none")


def singleton(rules, quirk):
    return _ONLY


class Strided(nn.Module):
    """A channels-last weight, a transposed one and a slice."""

    def __init__(self, rules):
        super().__init__()
        self.conv = nn.Conv2d(8, 8, 3, padding=1).to(memory_format=torch.channels_last)
        self.out, self.bias = nn.Parameter((0.01 * torch.randn(47, 288)).T), nn.Parameter(torch.zeros(94)[::2])

    def forward(self, observation):
        return self.conv(observation[:, :288].reshape(-1, 8, 4, 9)).relu().flatten(1) @ self.out + self.bias


class Encoding(nn.Linear):
    """If `careless`, it writes into the views, and gives the same buffer every time."""

    def __init__(self, rules, careless):
        super().__init__(181, 47)
        self.careless, self.buffer = careless, np.empty((64, 181), np.float32)

    def encode(self, views):
        if not self.careless:
            return {"deal": views.deal_insight - 0.5}
        views.deal_insight[:] -= 0.5
        self.buffer[: len(views)] = views.deal_insight
        return {"deal": self.buffer[: len(views)]}

    def forward(self, deal):
        return super().forward(deal)
