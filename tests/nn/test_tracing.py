from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.nn.functional import linear, pad, relu

from marjapussi_env.nn.program import Program
from marjapussi_env.nn.tracing import UntraceableError, trace

RNG = np.random.default_rng(0)
# More positions than a tile, and not whole groups. Half of the numbers are 0.
ARRAYS = {
    "x": np.maximum(RNG.normal(size=(69, 4, 70)), 0).astype(np.float32),
    "slots": RNG.integers(9, size=(69, 21), dtype=np.int8),
}
WEIGHT, BIAS = (torch.from_numpy(RNG.normal(size=shape).astype(np.float32)) for shape in ((179, 70), 179))


def read_twice(x, slots):
    product = linear(x, WEIGHT)
    return (product + BIAS) * product.relu()


def written_through_a_view(x, slots):
    doubled = x * 2
    doubled[:, 1].sub_(x[:, 0]).relu_()
    return doubled


FUNCTIONS = {
    "panels of every width": lambda x, slots: linear(x, WEIGHT, BIAS),
    "dense inputs": lambda x, slots: linear(x - 1, WEIGHT, BIAS).relu(),
    "three dense rows": lambda x, slots: linear(x[:, :3] - 1, WEIGHT).add_(linear(x[:, 3:], WEIGHT)).relu_(),
    "a bias and an addition": lambda x, slots: linear(x, WEIGHT, BIAS) + linear(x, WEIGHT, BIAS).relu(),
    "two additions": lambda x, slots: linear(x, WEIGHT) + BIAS + 1,
    "an addition after the relu": lambda x, slots: linear(x, WEIGHT).relu() + BIAS,
    "a relu of a part": lambda x, slots: linear(x, WEIGHT)[:, 1:, 3:].relu(),
    "a relu in another order": lambda x, slots: linear(x, WEIGHT).index_select(1, torch.tensor([3, 2, 1, 0])).relu(),
    "a product that is read twice": read_twice,
    "a write through a view": written_through_a_view,
    "means": lambda x, slots: x.mean(1) / (1 + x.sum(1).mean(1, keepdim=True)),
    "moves": lambda x, slots: torch.cat([x.transpose(1, 2).flatten(1), x[:, 2, ::3]], 1) * 2,
    "a gather": lambda x, slots: x[:, 1].gather(1, (slots - 2).clamp(min=0)) * (slots != 3),
    "a running sum": lambda x, slots: pad(x[:, 0].cumsum(1), (1, 2)),
}


def flattened(function):
    return lambda **inputs: (function(**inputs).flatten(1),)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_program_computes_what_torch_does(name):
    function = flattened(FUNCTIONS[name])
    (expected,) = function(x=torch.tensor(ARRAYS["x"]), slots=torch.tensor(ARRAYS["slots"]).long())
    found = np.empty(expected.shape, np.float32)
    Program(trace(function, ARRAYS, 0)).run(SimpleNamespace(**ARRAYS), found)
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, slots: x.tanh(),
        lambda x, slots: x - x.mean(0),
        lambda x, slots: x if x[0, 0, 0] else -x,
        lambda x, slots: x.add(x, alpha=2),
        lambda x, slots: x.clamp(min=1),
        lambda x, slots: x.to(torch.bool),
        lambda x, slots: relu(x, inplace=True),
        lambda x, slots: x + torch.ones(70, dtype=x.dtype),
        lambda x, slots: torch.ones(1, 4, 70).add_(x),
        lambda x, slots: BIAS[slots],
    ],
)
def test_what_has_no_step_is_refused(function):
    with pytest.raises(UntraceableError):
        trace(flattened(function), ARRAYS, 0)
