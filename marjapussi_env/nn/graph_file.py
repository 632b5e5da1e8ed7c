"""An ONNX graph as a policy. It needs no torch, unless it was exported from a network that has `encode`."""

import hashlib
import json
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..game.game import ViewBatch
from ..game.rules import GameRules, rules_from
from ..support.checks import InputError, shown, unknown
from ..support.extras import needs_extra
from ..support.files import open_bytes
from ..support.importing import UserCodeError, users_code
from ..support.validation import Strict, validated
from .architecture import Architecture
from .errors import NotGrantedError
from .fingerprint import FULL_PRECISION, LOW_PRECISION, Fingerprint, are_probabilities, check_consistent
from .inputs import INPUT_TYPES, Arrays, arrays_for
from .probes import probe_views

if TYPE_CHECKING:
    from .blueprint import Blueprint

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or onnxruntime would report its use to its makers
with needs_extra("onnx"):
    import onnx
    import onnxruntime
    from google.protobuf.message import DecodeError, Message
onnxruntime.disable_telemetry_events()  # on Windows, its older releases ignore the variable

GRAPH_VERSION = 2
MAX_GRAPH_BYTES = 2**30
HEADER_KEY, OUTPUT = "marjapussi", "logits"
_VIEW_ARRAYS = (*INPUT_TYPES, "seat")
_MAX_ROWS = 512  # bounds the memory that a graph takes
_FEW_BITS = tuple(getattr(onnx.TensorProto, name) for name in ("FLOAT16", "BFLOAT16", "INT8", "UINT8"))
_LEAST_PROBABILITY = np.finfo(np.float32).smallest_subnormal
_FATAL = 4  # a log level: errors come back as exceptions, and need not be printed too


class Header(Strict):
    """What `export` adds to a graph's metadata. Other graphs have none."""

    version: int
    observation_version: int
    insight_version: int
    rules: dict[str, Any]
    encoder: Architecture | None  # the network whose `encode` makes the inputs
    model_sha256: str | None
    fingerprint: Fingerprint | None = None  # of a graph with an encoder, from version 2 on


def versions_of(rules: GameRules) -> dict[str, Any]:
    """The newest version of the metadata, and of each kind of input of a game."""
    spec = rules.spec
    insight = spec.part("insight").VERSION
    return {"version": GRAPH_VERSION, "observation_version": spec.observation_version, "insight_version": insight}


def _messages_in(message: Message) -> Iterator[Message]:
    """The message and all those inside it. Tensors and nodes may lie in attributes, subgraphs and functions."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for part in [value] if isinstance(value, Message) else value:
                yield from _messages_in(part)


def _parsed(contents: bytes) -> onnx.ModelProto:
    """The ONNX model in these bytes. One that is damaged or refers to other files is refused."""
    try:
        model = onnx.ModelProto.FromString(contents)
    except DecodeError:
        model = onnx.ModelProto()
    if not model.graph.output:
        raise InputError("it is damaged, or is not an ONNX graph; copy or export it again")
    for part in _messages_in(model):
        is_outside = isinstance(part, onnx.TensorProto) and part.data_location == onnx.TensorProto.EXTERNAL
        if is_outside or (isinstance(part, onnx.NodeProto) and part.op_type == "EPContext"):
            raise InputError(
                "it refers to other files, and an agent is one file; in torch, export it with external_data=False"
            )
    return model


def _tolerance_of(model: onnx.ModelProto) -> float:
    """The relative rounding error to allow in the graph's outputs. A quantised graph rounds differently by batch."""
    types = (part.data_type for part in _messages_in(model) if isinstance(part, onnx.TensorProto))
    return LOW_PRECISION if any(each in _FEW_BITS for each in types) else FULL_PRECISION


def _header_of(model: onnx.ModelProto) -> Header | None:
    """The metadata that `export` wrote, or None for another graph. A newer version is refused."""
    text = next((entry.value for entry in model.metadata_props if entry.key == HEADER_KEY), None)
    if text is None:
        return None
    try:
        stored = dict(json.loads(text))
        is_readable = stored.get("version", 1) <= GRAPH_VERSION  # a newer file's rules may be unknown here
        newest = versions_of(rules_from(dict(stored.get("rules", {}))) if is_readable else rules_from({}))
        newer = [name for name, version in newest.items() if stored.get(name, 1) > version]
        if not newer:
            return validated(Header, stored)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"its metadata is damaged: {error}") from None
    raise InputError(f"it has {newer[0].replace('_', ' ')} {stored[newer[0]]}; upgrade marjapussi-env")


def _type_of(declared: onnx.ValueInfoProto) -> np.dtype[Any]:
    """The numpy type that the graph declares for an input, whose batch size must be free."""
    tensor = declared.type.tensor_type
    if tensor.shape.dim and tensor.shape.dim[0].dim_value > 0:
        raise InputError(
            f"its input {shown(declared.name)} has a batch size fixed at {tensor.shape.dim[0].dim_value}; "
            "export it with a free first axis"
        )
    known = tensor.elem_type in onnx.helper.get_all_tensor_dtypes()
    dtype = np.dtype(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type) if known else object)
    if dtype.kind not in "biuf":
        raise InputError(f"its input {shown(declared.name)} must be a tensor of floats, integers or booleans")
    return dtype


class Graph:
    """A checked ONNX graph. If it needs a network's `encode`, `network` must name that factory to allow the import."""

    def __init__(self, contents: bytes, path: Path, network: str | None = None) -> None:
        self._contents, self.path, self.sha256 = contents, path, hashlib.sha256(contents).hexdigest()
        try:
            model = _parsed(contents)
            header, graph = _header_of(model), model.graph
            self.rules = rules_from(header.rules) if header else None
            given = {each.name for each in graph.initializer}
            self._types = {each.name: _type_of(each) for each in graph.input if each.name not in given}
            outputs = [each.name for each in graph.output]
            if OUTPUT not in outputs and len(outputs) > 1:
                raise InputError(f"one of its outputs must be named {OUTPUT!r}, and they are {shown(outputs)}")
            for name in () if header and header.encoder else self._types:
                if name not in _VIEW_ARRAYS:
                    raise unknown("input", name, _VIEW_ARRAYS)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        self._output = OUTPUT if OUTPUT in outputs else outputs[0]
        self._tolerance, self._gives_probabilities = _tolerance_of(model), False
        self._expected = header.fingerprint if header else None
        self._blueprint: Blueprint | None = None
        if header and header.encoder:
            if network != header.encoder.factory:
                raise NotGrantedError(path, header.encoder.factory)
            from . import blueprint

            self._blueprint = blueprint.Blueprint(header.encoder, rules_from(header.rules))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_session", "_encoder")}

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        # One thread gives the same sums everywhere, and leaves none behind for a fork to lose.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _FATAL
        options.add_session_config_entry("session.load_model_format", "ONNX")
        return onnxruntime.InferenceSession(self._contents, options, ["CPUExecutionProvider"], enable_fallback=False)

    @cached_property
    def _encoder(self) -> Any:
        """The network whose `encode` makes the inputs. Each process builds and checks its own."""
        from .probing import seeded

        assert self._blueprint is not None
        with seeded(0):
            encoder = self._blueprint.build()
        if self._expected and not self._expected.is_matched_by(self._fingerprint_with(encoder)):
            raise InputError(
                f"{self.path}: encode(views) of {self._blueprint.architecture.factory} computes something else than it "
                "did when the graph was exported; restore its code, and the code that it imports"
            )
        return encoder

    def _fingerprint_with(self, encoder: Any) -> Fingerprint:
        """The fingerprint of the graph on the inputs that this encoder makes."""
        assert self.rules is not None
        views = probe_views(self.rules)
        return Fingerprint.of({OUTPUT: self._run(views, encoder)}, views, self._tolerance)

    def fingerprint(self) -> Fingerprint | None:
        """The fingerprint of the graph and its encoder together, or None if it has no encoder."""
        return self._fingerprint_with(self._encoder) if self._blueprint else None

    def rehearse(self, rules: GameRules) -> None:
        """Play the probe positions, to refuse an inconsistent graph and to detect one that gives probabilities."""
        views = probe_views(rules)
        is_exported = self.rules is not None  # and so gives what its model was trained to use as logits
        if not is_exported and are_probabilities(self.logits(views), views):
            self._gives_probabilities = True
        try:
            check_consistent(lambda some: {OUTPUT: self.logits(some)}, views, self._tolerance)
        except UserCodeError as error:
            raise UserCodeError(f"{self.path}: {error}") from error.__cause__

    def _arrays(self, views: ViewBatch, encoder: Any) -> Arrays:
        if self._blueprint is None:
            return {name: getattr(views, name) for name in self._types}
        with users_code(f"{self._blueprint.architecture.factory}: encode(views)"):
            encoded = arrays_for(encoder, views)
        if missing := [name for name in self._types if name not in encoded]:
            raise InputError(f"{self.path} takes {shown(missing)}, which encode(views) no longer gives")
        return encoded

    def _run(self, views: ViewBatch, encoder: Any) -> NDArray[np.float32]:
        arrays = self._arrays(views, encoder)
        inputs = {name: np.ascontiguousarray(arrays[name], dtype) for name, dtype in self._types.items()}
        try:
            logits = np.asarray(self._session.run([self._output], inputs)[0], np.float32)
        except Exception as error:  # onnxruntime's errors have no base of their own
            raise InputError(f"{self.path}: onnxruntime cannot run it: {' '.join(str(error).split())}") from None
        if logits.shape != (len(views), views.spec.actions):
            raise InputError(
                f"{self.path} must give logits of shape {(len(views), views.spec.actions)}, not {logits.shape}"
            )
        return np.log(np.maximum(logits, _LEAST_PROBABILITY)) if self._gives_probabilities else logits

    def logits(self, views: ViewBatch) -> NDArray[np.float32]:
        """The unmasked logits, as (n, actions)."""
        encoder = self._blueprint and self._encoder
        starts = range(0, len(views), _MAX_ROWS)
        slices = [views] if len(starts) == 1 else (views.select(slice(at, at + _MAX_ROWS)) for at in starts)
        return np.concatenate(
            [np.empty((0, views.spec.actions), np.float32), *(self._run(each, encoder) for each in slices)]
        )


def load_graph(path: Path, network: str | None = None) -> Graph:
    """The graph in a file. `network` allows the import of a factory, as in `Graph`."""
    with open_bytes(path) as file:
        if os.fstat(file.fileno()).st_size > MAX_GRAPH_BYTES:
            raise InputError(f"{path} is larger than the 1 GiB that a graph may be")
        return Graph(file.read(), path, network)
