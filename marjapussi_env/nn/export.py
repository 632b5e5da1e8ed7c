"""Writing a model as an ONNX graph with a free batch size. No exporter suits every network, so each result is tried."""

import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..engine.cards import ACTIONS
from ..game.game import ViewBatch
from ..support.checks import InputError
from ..support.extras import needs_extra
from ..support.files import write_atomically
from .graph import HEADER_KEY, MAX_GRAPH_BYTES, OUTPUT, Graph, Header
from .inputs import arrays_for, encodes
from .interface import Inputs, as_tensors, masked, outputs_of, typed
from .model_file import Model

with needs_extra("onnx"):
    import onnx
    from onnx import helper

LEAST_AGREEMENT, MOST_DIFFERENCE = 0.999, 0.01
_OPSET, _BATCH = 18, "batch"


class Agreement(NamedTuple):
    positions: int
    same_move: float  # a share of the positions
    difference: float  # the largest between two probabilities of a move


class _Policy(nn.Module):
    """The network as exporters want it: tensors by position, and only the logits."""

    def __init__(self, model: Model, names: Sequence[str]) -> None:
        super().__init__()
        self.network, self.names, self.sides = model.network, names, model.rules.sides

    def forward(self, *tensors: Tensor) -> Tensor:
        return outputs_of(self.network, dict(zip(self.names, tensors, strict=True)), self.sides).logits.float()


def _traced(policy: _Policy, example: Inputs) -> onnx.ModelProto:
    """Quick, and at home with recurrent layers."""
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


def _compiled(policy: _Policy, example: Inputs) -> onnx.ModelProto:
    """Slow, but it knows the newer layers."""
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


def _row_by_row(policy: _Policy, example: Inputs) -> onnx.ModelProto:
    """For code that fixes the batch size, as `len(x)` does: a graph for one row, in a loop over the batch."""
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
    logits = helper.make_tensor_value_info(OUTPUT, onnx.TensorProto.FLOAT, [_BATCH, ACTIONS])
    model.graph.CopyFrom(helper.make_graph(nodes, "policy", inputs, [logits]))
    return model


@contextmanager
def _exporting() -> Iterator[None]:
    """The exporters warn of much that the check settles. The fused transformer layers have no ONNX form."""
    fused, level = torch.backends.mha.get_fastpath_enabled(), logging.root.manager.disable
    torch.backends.mha.set_fastpath_enabled(False)
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(level)
        torch.backends.mha.set_fastpath_enabled(fused)


def _example(network: nn.Module, views: ViewBatch) -> Inputs:
    example = dict(typed(network, as_tensors(arrays_for(network, views.select(slice(3))))))
    if "history" in example and not encodes(network):
        example["history"] = example["history"].clamp(min=0)  # a trace may keep the length of the longest
    return example


def _agreement(graph: Graph, positions: Sequence[ViewBatch], expected: Tensor) -> Agreement:
    ours = torch.from_numpy(np.concatenate([graph.logits(views) for views in positions]))
    masks = torch.from_numpy(np.concatenate([views.action_mask for views in positions]))
    ours, theirs = masked(ours, masks), masked(expected, masks)
    same, difference = ours.argmax(1) == theirs.argmax(1), (ours.softmax(1) - theirs.softmax(1)).abs().max()
    return Agreement(len(ours), same.double().mean().item(), difference.item())


@torch.no_grad()
def export(model: Model, positions: Sequence[ViewBatch], path: Path) -> Agreement:
    """Write the graph only if it plays the `positions` as the model does. Their batches should differ in size."""
    network, architecture = model.network, model.blueprint.architecture
    encoder = architecture if encodes(network) else None
    header = Header(rules=asdict(model.rules), encoder=encoder, model_sha256=model.sha256)
    batches = (as_tensors(arrays_for(network, views)) for views in positions)
    expected = torch.cat([outputs_of(network, inputs, model.rules.sides).logits for inputs in batches])
    example = _example(network, max(positions, key=len))
    policy, failures = _Policy(model, list(example)).eval(), []
    for exporter in (_traced, _row_by_row, _compiled):
        try:
            with _exporting():
                proto = exporter(policy, example)
            proto.metadata_props.add(key=HEADER_KEY, value=header.model_dump_json())
            if proto.ByteSize() > MAX_GRAPH_BYTES:
                raise InputError("it would be larger than the 1 GiB that a graph may be")
            contents = proto.SerializeToString()
            found = _agreement(Graph(contents, path, architecture.factory), positions, expected)
        except Exception as error:  # exporters raise errors of every kind
            failures.append(str(error).strip().partition("\n")[0])
            continue
        if found.same_move >= LEAST_AGREEMENT and found.difference <= MOST_DIFFERENCE:
            write_atomically(path, contents)
            return found
        failures.append(
            f"its graph chose the same move in {found.same_move:.2%} of the positions, and its probabilities were off "
            f"by up to {found.difference:.2g}; forward must not branch on its inputs' values, nor encode use weights"
        )
    raise InputError(f"cannot export the network {architecture.factory}: {failures[0]}")
