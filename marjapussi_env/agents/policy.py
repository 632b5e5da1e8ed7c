"""Any function from observations to logits, as an agent."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..engine.state import Ints
from ..game.game import ViewBatch
from ..nn.kernels.draws import draw_actions
from ..nn.kernels.keys import key_after, write_uniforms
from ..nn.kernels.logits import mask_logits
from ..support.checks import InputError, flag, shown
from ..support.torch_threads import threads_for
from .base import BatchAgent

Floats = NDArray[np.float32]
_MAX_NAME = 200  # characters


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


class PolicyAgent(BatchAgent):
    """Plays the legal action with the highest logit or, with `sample`, draws one from their softmax.

    `fn(observations, action_masks)` gets float32 (n, size) and int8 (n, actions) arrays, and with `history` an int64
    (n, moves, 2) one after them. It returns (n, actions) logits as an array or a tensor, alone or first in a tuple. It
    need not apply the masks. Results and records call the agent by its `name`.
    """

    name = "policy"
    history = False

    def __init__(
        self,
        fn: Callable[..., Any],
        sample: bool = False,
        seed: int | None = 0,
        history: bool = False,
        name: str | None = None,
    ) -> None:
        if not callable(fn):
            raise InputError(f"PolicyAgent takes a function of (observations, action_masks), not {shown(fn)}")
        if name is not None:
            if not (isinstance(name, str) and name.strip() and len(name) <= _MAX_NAME):
                raise InputError(f"name must be text of 1 to {_MAX_NAME} characters, not {shown(name)}")
            self.name = name
        self.fn, self.history = fn, flag("history", history)
        self._play_as(sample, seed)

    def _play_as(self, sample: bool, seed: int | None) -> None:
        super().__init__(seed)
        self.sample = flag("sample", sample)

    @property
    def is_stochastic(self) -> bool:
        return self.sample

    def _raw_logits(self, views: ViewBatch) -> Any:
        histories = [views.history.astype(np.int64)] if self.history else []
        with threads_for(len(views)):
            raw = self.fn(views.observation.astype(np.float32), views.action_mask.copy(), *histories)
            raw = raw[0] if isinstance(raw, tuple | list) and raw and getattr(raw[0], "ndim", 0) == 2 else raw
            return raw.detach().float().cpu() if hasattr(raw, "detach") else raw

    def logits(self, views: ViewBatch) -> Floats:
        """Checked (n, actions) logits for views that are on turn, with minus infinity for the illegal actions."""
        masks, raw = views.legal_masks(), self._raw_logits(views)
        try:
            logits = np.asarray(raw, np.float32).copy()
        except (TypeError, ValueError):
            raise InputError(f"the policy must return an array of logits, not {shown(raw)}") from None
        if logits.shape != masks.shape:
            raise InputError(f"the policy must return logits of shape {masks.shape}, not {logits.shape}")
        if not mask_logits(logits, masks):
            raise InputError("the policy gave NaN or +inf for a legal action, or -inf for all of them")
        return logits

    def frozen(self) -> Self:
        """This policy for a burst of calls in which its weights do not change. It is for this package."""
        return self

    def probabilities(self, views: ViewBatch) -> Floats:
        """The policy as an (n, actions) array, for views that are on turn."""
        self._check_turns(views)
        return softmax(self.logits(views))

    def act_batch(self, views: ViewBatch) -> Ints:
        self._check_turns(views)
        key = self._next_key()
        if self.sample:  # each view uses up a key, so the draws do not depend on how the views are batched
            self._key = key_after(key, len(views) - 1)
        return self._choose(views, key)

    def _choose(self, views: ViewBatch, key: int) -> Ints:
        logits = self.logits(views)
        if not self.sample:
            return logits.argmax(axis=1)
        actions, uniforms = np.empty(len(views), np.int64), np.empty(len(views), np.float32)
        write_uniforms(key, uniforms)
        draw_actions(logits, views.legal_masks(), uniforms, actions, np.empty_like(uniforms))
        return actions
