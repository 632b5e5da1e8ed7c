"""A simulated accelerator, to run the trainer's path for GPUs without one.

Its tensors keep their numbers on the CPU, but torch takes them for another device's. As on CUDA, mixing them with the
host's tensors or with numpy is an error. It counts uploads, and the operations that would wait for a GPU. Registering
a device cannot be undone, so only a process of its own may import this module.
"""

from collections import Counter

import torch
from torch.utils import backend_registration
from torch.utils._python_dispatch import TorchDispatchMode

aten = torch.ops.aten
COUNTS = Counter()


class _Backend(backend_registration._DummyBackendModule):
    def get_amp_supported_dtype(self):
        return [torch.bfloat16]


backend_registration._setup_privateuseone_for_python_backend("simulated", _Backend())
DEVICE = torch.device("simulated", 0)


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, held):
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset(), "dtype": held.dtype}
        tensor = torch.Tensor._make_wrapper_subclass(cls, held.shape, device=DEVICE, **layout)
        tensor.held = held
        return tensor

    def __repr__(self):
        return f"OnDevice({self.held})"

    def tolist(self):
        return self.cpu().tolist()

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        return _dispatch(func, args, kwargs or {})


def _waits(func, tensors):
    """Whether an operation on the device gives the host a number, or a shape that depends on the numbers."""
    if func in (aten.index.Tensor, aten.index_put_.default, aten.index_put.default):
        return any(each.dtype == torch.bool for each in tensors[1:])
    return bool({torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(func.tags))


def _mapped(change, value):
    """The value with each tensor in it changed. Torch's `tree_map` would double the tests' time."""
    if isinstance(value, list | tuple):
        return type(value)([_mapped(change, each) for each in value])
    return change(value) if isinstance(value, torch.Tensor) else value


def _held(value):
    return _mapped(lambda each: getattr(each, "held", each), value)


def _dispatch(func, args, kwargs):
    tensors = []
    _mapped(tensors.append, (args, *kwargs.values()))
    reads_device = any(isinstance(each, OnDevice) for each in tensors)
    to_device = torch.device(kwargs["device"]).type == DEVICE.type if kwargs.get("device") else reads_device
    if not (reads_device or to_device):
        return func(*args, **kwargs)
    if torch.is_inference_mode_enabled():  # it leaves operations such as `to` whole
        with Simulation():
            if (result := func.decompose(*args, **kwargs)) is not NotImplemented:
                return result
    if func in (aten._to_copy.default, aten.copy_.default):
        source, non_blocking = tensors[-1], kwargs.get("non_blocking") or args[2:] == (True,)
        to_device = isinstance(args[0], OnDevice) if func is aten.copy_.default else to_device
        if to_device and not isinstance(source, OnDevice):
            COUNTS.update(uploads=1, bytes=source.nbytes, waits=not non_blocking)
        COUNTS["waits"] += not to_device
    elif reads_device and any(each.ndim and not isinstance(each, OnDevice) for each in tensors):
        raise RuntimeError(f"{func} got tensors of the host and of the device")
    else:
        COUNTS["waits"] += _waits(func, tensors)
    COUNTS["operations"] += not func.is_view
    named = {name: "cpu" if name == "device" else _held(value) for name, value in kwargs.items()}
    result = func(*_held(args), **named)
    if func._schema.is_mutable and isinstance(result, torch.Tensor):
        return kwargs.get("out", args[0])
    return _mapped(OnDevice, result) if to_device else result


class Simulation(TorchDispatchMode):
    """The context in which tensors can be made on `DEVICE`."""

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        return _dispatch(func, args, kwargs or {})


def _gru_on_host(*arguments):
    """Torch's GRU calls a fused kernel on any device but the CPU, and the simulation has none."""
    return _mapped(lambda each: each.to(arguments[0].device), torch.gru(*_mapped(torch.Tensor.cpu, arguments)))


def stand_in_for_cuda():
    """Have the package take `DEVICE` for the GPU. Call it before the package has loaded a network."""
    from marjapussi_env.nn import devices

    devices.device_named = lambda name, rank=0: torch.device("cpu") if str(name) == "cpu" else DEVICE
    from marjapussi_training.parallel import devices as trainers_devices  # it takes `device_named` as it is now

    trainers_devices._has_fast_bfloat16 = lambda device: False  # the simulation has no autocast, whatever the host has
    torch._VF.gru = _gru_on_host
    Simulation().__enter__()


def pytest_configure(config):
    """With `pytest -p simulated_gpu tests/gpu`, those tests run on the simulation, and with smaller batches."""
    stand_in_for_cuda()
    config.slowdown = 64
