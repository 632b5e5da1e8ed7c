"""Starting Ray so that it sends nothing off loopback. By default it probes an outside address and cloud metadata."""

import os
import socket
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

ACCELERATORS = ("TPU", "FURIOSA", "HPU", "MBLT", "MLU", "NPU", "RBLN", "TTNPU", "neuron_cores")
# One for the process: Ray writes its token there at the first start, and later starts need the same file.
_HOME = tempfile.TemporaryDirectory()


@contextmanager
def local_ray():
    if [name for _, name in socket.if_nameindex() if _is_up(name)] != ["lo"]:
        raise RuntimeError("run this with only a loopback network, as .ci/loopback does")
    home = _HOME.name
    Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n", encoding="utf-8")
    settings = {
        "HOME": home,
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),  # the compiled engine
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
    }
    with mock.patch.dict(os.environ, settings):
        import ray

        ray.init(
            address="local",
            include_dashboard=False,
            _node_ip_address="127.0.0.1",
            num_cpus=max(os.cpu_count(), 2),
            num_gpus=0,
            resources=dict.fromkeys(ACCELERATORS, 0),
        )
        try:
            yield
        finally:
            ray.shutdown()


def _is_up(interface):
    import fcntl

    with socket.socket() as probe:
        return fcntl.ioctl(probe, 0x8913, interface.encode().ljust(40, b"\0"))[16] & 1  # SIOCGIFFLAGS, IFF_UP
