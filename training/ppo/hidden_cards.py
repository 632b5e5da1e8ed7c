"""The loss module of `ppo.hidden_cards_weight`."""

from torch import nn

from .loss import Terms
from .minibatch import Minibatch


class HiddenCardsGuess(nn.Module):
    """An auxiliary task: predict from the network's features, and so from the view alone, who holds each card."""

    def __init__(self, width: int, size: int, weight: float) -> None:
        """`width` is that of the features, and `size` that of a minibatch's `hidden_cards`."""
        super().__init__()
        self.guess, self._weight = nn.Linear(width, size), weight

    def forward(self, batch: Minibatch, terms: Terms) -> Terms:
        if batch.features is None:
            return terms
        guesses = self.guess(batch.features)
        errors = nn.functional.binary_cross_entropy_with_logits(guesses, batch.hidden_cards, reduction="none")
        return {**terms, "hidden_cards": self._weight * errors.mean((1, 2))}
