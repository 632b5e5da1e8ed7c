"""Exporting a model as an ONNX graph with a dynamic batch size.

No one exporter suits every network, so three are tried in turn, and the first graph that agrees with the model is
written.
"""

import io
import logging
import os
import re
import sys
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..game.game import ViewBatch
from ..support.checks import InputError
from ..support.extras import needs_extra
from ..support.files import write_atomically
from .graph_file import HEADER_KEY, MAX_GRAPH_BYTES, OUTPUT, Graph, Header, versions_of
from .inputs import arrays_for, encodes
from .interface import InputTensors, as_tensors, masked, outputs_of, typed
from .model_file import Model

with needs_extra("onnx"):
    import onnx
    from onnx import helper

LEAST_AGREEMENT, MOST_DIFFERENCE = 0.999, 0.01
_OPSET, _BATCH = 18, "batch"
_REASON_LENGTH = 240


class Agreement(NamedTuple):
    """How closely an exported graph plays like its model."""

    positions: int
    same_move: float  # a share of the positions
    difference: float  # the largest between two probabilities of a move


class _Policy(nn.Module):
    """A wrapper that gives exporters what they need: positional tensors in, and only the logits out."""

    def __init__(self, model: Model, names: Sequence[str]) -> None:
        super().__init__()
        self.network, self.names, self.rules = model.network, names, model.rules

    def forward(self, *tensors: Tensor) -> Tensor:
        return outputs_of(self.network, dict(zip(self.names, tensors, strict=True)), self.rules).logits.float()


def _traced(policy: _Policy, example: InputTensors) -> onnx.ModelProto:
    """The graph from torch's TorchScript tracer, which is quick and handles recurrent layers."""
    file, free = io.BytesIO(), {name: {0: _BATCH} for name in (*example, OUTPUT)}
    torch.onnx.export(
        policy,
        tuple(example.values()),
        file,  # type: ignore[arg-type]
        input_names=list(example),
        output_names=[OUTPUT],
        opset_version=_OPSET,
        dynamic_axes=free,
        dynamo=False,
    )
    return onnx.load_from_string(file.getvalue())


def _compiled(policy: _Policy, example: InputTensors) -> onnx.ModelProto:
    """The graph from `torch.export`, which is slow but knows the newer layers, such as RMSNorm."""
    program = torch.onnx.export(
        policy,
        tuple(example.values()),
        input_names=list(example),
        output_names=[OUTPUT],
        dynamic_shapes=(tuple({0: torch.export.Dim.AUTO} for _ in example),),
        dynamo=True,
        verbose=False,
    )
    assert program is not None
    return program.model_proto


def _row_by_row(policy: _Policy, example: InputTensors) -> onnx.ModelProto:
    """A graph traced on one row, inside a `Scan` over the batch. It suits code whose `len(x)` fixes the batch size."""
    model = _traced(policy, {name: tensor[:1] for name, tensor in example.items()})
    body, inputs = onnx.compose.add_prefix_graph(model.graph, "row/"), list(model.graph.input)
    rows = [f"rows/{each.name}" for each in inputs]
    nodes = [
        helper.make_node("Constant", [], ["rows/axis"], value_ints=[1]),
        *(helper.make_node("Unsqueeze", [each.name, "rows/axis"], [f"rows/{each.name}"]) for each in inputs),
        helper.make_node("Scan", rows, [f"rows/{OUTPUT}"], body=body, num_scan_inputs=len(rows)),
        helper.make_node("Squeeze", [f"rows/{OUTPUT}", "rows/axis"], [OUTPUT]),
    ]
    for each in (*body.input, *body.output):
        each.type.tensor_type.ClearField("shape")
    logits = helper.make_tensor_value_info(OUTPUT, onnx.TensorProto.FLOAT, [_BATCH, policy.rules.spec.actions])
    model.graph.CopyFrom(helper.make_graph(nodes, "policy", inputs, [logits]))
    return model


_EXPORTERS = {"tracing": _traced, "tracing row by row": _row_by_row, "torch.export": _compiled}


@contextmanager
def _silenced() -> Iterator[None]:
    """Discard all output. The exporters warn of much that the check settles, and print whole graphs from C++."""
    sys.stdout.flush()
    with ExitStack() as stack:
        nowhere = stack.enter_context(open(os.devnull, "w", encoding="utf-8"))
        for descriptor in (1, 2):
            original = os.dup(descriptor)
            stack.callback(os.close, original)
            stack.callback(os.dup2, original, descriptor)
            os.dup2(nowhere.fileno(), descriptor)
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        with warnings.catch_warnings(action="ignore"), redirect_stdout(nowhere), redirect_stderr(nowhere):
            yield


@contextmanager
def _unfused_attention() -> Iterator[None]:
    """Turn off torch's fused transformer layers in the block, since they have no ONNX form."""
    fused = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        yield
    finally:
        torch.backends.mha.set_fastpath_enabled(fused)


def _reason(error: BaseException) -> str:
    """The first line of the error's root cause, without colours. Torch wraps it in pages of advice."""
    while error.__cause__:
        error = error.__cause__
    line = re.sub(r"\x1b\[[\d;]*m", "", str(error)).strip().partition("\n")[0]
    return textwrap.shorten(line, _REASON_LENGTH, placeholder=" ...").rstrip(".") or type(error).__name__


def _example(network: nn.Module, views: ViewBatch) -> InputTensors:
    """The inputs to trace the network with."""
    example = dict(typed(network, as_tensors(arrays_for(network, views.select(slice(3))))))
    if "history" in example and not encodes(network):
        example["history"] = example["history"].clamp(min=0)  # no padding, since a trace may fix the length
    return example


def _agreement(graph: Graph, positions: Sequence[ViewBatch], expected: Tensor) -> Agreement:
    ours = torch.from_numpy(np.concatenate([graph.logits(views) for views in positions]))
    masks = torch.from_numpy(np.concatenate([views.action_mask for views in positions]))
    ours, theirs = masked(ours, masks), masked(expected, masks)
    same, difference = ours.argmax(1) == theirs.argmax(1), (ours.softmax(1) - theirs.softmax(1)).abs().max()
    return Agreement(len(ours), same.double().mean().item(), difference.item())


def _contents(proto: onnx.ModelProto, header: Header) -> bytes:
    """The bytes of the file: the graph with the header as its only metadata."""
    del proto.metadata_props[:]
    proto.metadata_props.add(key=HEADER_KEY, value=header.model_dump_json())
    if proto.ByteSize() > MAX_GRAPH_BYTES:
        raise InputError("it would be larger than the 1 GiB that a graph may be")
    return proto.SerializeToString()


@torch.no_grad()
def export(model: Model, positions: Sequence[ViewBatch], path: Path) -> Agreement:
    """Write the model as a graph, if that plays the `positions` as the model does, and return how closely.

    The batches of `positions` should differ in size, to show that the batch axis is dynamic.
    """
    network, architecture = model.network, model.blueprint.architecture
    encoder = architecture if encodes(network) else None
    header = Header(**versions_of(model.rules), rules=asdict(model.rules), encoder=encoder, model_sha256=model.sha256)
    batches = (as_tensors(arrays_for(network, views)) for views in positions)
    expected = torch.cat([outputs_of(network, inputs, model.rules).logits for inputs in batches])
    example = _example(network, max(positions, key=len))
    policy, failures = _Policy(model, list(example)).eval(), []
    for name, exporter in _EXPORTERS.items():
        try:
            with _silenced(), _unfused_attention():
                proto = exporter(policy, example)
            graph = Graph(_contents(proto, header), path, architecture.factory)
            found = _agreement(graph, positions, expected)
            if not (found.same_move >= LEAST_AGREEMENT and found.difference <= MOST_DIFFERENCE):
                raise InputError(
                    f"its graph chose the same move in {found.same_move:.2%} of the positions, and its probabilities "
                    f"were off by up to {found.difference:.2g}; forward must not branch on its inputs' values, nor "
                    "encode use weights"
                )
            graph.rehearse(model.rules)  # as loading it will
            contents = _contents(proto, header.model_copy(update={"fingerprint": graph.fingerprint()}))
        except Exception as error:  # exporters raise errors of every kind
            failures.append(f"With {name}: {_reason(error)}.")
        else:
            write_atomically(path, contents)
            return found
    raise InputError(f"cannot export the network {architecture.factory}. {' '.join(failures)}")
