"""The parts of the learner that see the hidden cards. They serve training only, and are not saved in a model."""

from torch import Tensor, nn

from marjapussi_env.engine.cards import RANKS, SUITS
from marjapussi_env.engine.layout import HIDDEN_FIELDS, OBSERVATION_SIZE, size_of
from marjapussi_env.nn.network import Block, ValueHead, by_suit

_HIDDEN_PER_SUIT = size_of(HIDDEN_FIELDS) // SUITS


def hidden_cards(states: Tensor) -> Tensor:
    return by_suit(states[:, OBSERVATION_SIZE:], RANKS)


class Critic(nn.Module):
    """How much the hidden cards add to the model's own value of a view.

    As a correction that starts at zero, it is already a fair baseline when a run starts from a trained model.
    """

    def __init__(self, sides: int, width: int, blocks: int) -> None:
        super().__init__()
        self.seen = nn.Linear(width, width)
        self.hidden = nn.Linear(_HIDDEN_PER_SUIT, width, bias=False)
        self.blocks = nn.Sequential(*(Block(width) for _ in range(blocks)))
        self.value = ValueHead(width, sides)
        self.guess = nn.Linear(width, _HIDDEN_PER_SUIT)  # of the hidden cards from the view, as an auxiliary task

    def forward(self, features: Tensor, states: Tensor) -> Tensor:
        suits = self.seen(features) + self.hidden(hidden_cards(states).to(features.dtype))
        return self.value(self.blocks(suits.relu_()))
