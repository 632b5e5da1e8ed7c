"""Training on two hosts, which are network namespaces with nothing but a link between them."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import DATA, TINY
from run_folders import results
from safetensors.numpy import load_file

from marjapussi_training import train

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="it needs network namespaces")]
CONFIG = TINY.changed(steps=8192, report={"checkpoint_seconds": 0.0})
IP = shutil.which("ip", path=f"{os.environ['PATH']}:/usr/sbin")


class Hosts:
    def __init__(self, namespaces):
        self.namespaces, self.jobs = namespaces, []

    def command(self, host, *words):
        as_root = ["--user", "--preserve-credentials"] if os.getuid() else []
        return ["nsenter", "--target", self.namespaces[host], *as_root, "--net", *map(str, words)]

    def set_link(self, state):
        subprocess.run(self.command(1, IP, "link", "set", "wire", state), check=True)

    def start(self, interface="wire", **variables):
        environment = {name: value for name, value in os.environ.items() if name != "GLOO_SOCKET_IFNAME"} | variables
        if interface:
            environment["GLOO_SOCKET_IFNAME"] = interface
        torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--master-addr=10.0.0.1"]
        arguments = [DATA / "host_rank.py", "train", "config.toml", "--out", "hosts", "--resume"]
        self.jobs = []
        for host in (0, 1):
            with Path(f"output-{host}").open("wb") as output:
                command = self.command(host, *torchrun, f"--node-rank={host}", *arguments)
                self.jobs.append(subprocess.Popen(command, env=environment, stdout=output, stderr=output))

    def start_and_pause(self):
        """Returns the process ids of the ranks, which wait in mid-run until the file `pause` is deleted."""
        Path("pause").touch()
        self.start()
        return [int(self.wait_for(f"paused-{host}", host, str.isdecimal)) for host in (0, 1)]

    def wait_for(self, file, host, condition):
        deadline = time.monotonic() + 600
        while True:
            ended = self.jobs[host].poll() is not None or time.monotonic() > deadline
            with suppress(FileNotFoundError):
                if condition(text := Path(file).read_text(encoding="utf-8")):
                    return text
            assert not ended, Path(f"output-{host}").read_text(encoding="utf-8")
            time.sleep(0.1)

    def error(self, host):
        """The one line with which a host's rank has ended. Torchrun's own report follows it."""
        output = self.wait_for(f"output-{host}", host, lambda text: "failed (exitcode: " in text)
        own, _, report = output.partition("failed (exitcode: ")
        assert report.startswith("1)"), output
        assert "Traceback" not in own, output
        (line,) = [line for line in own.splitlines() if line.startswith("error: ")]
        return line

    def stop(self):
        for job in self.jobs:
            job.terminate()
        for job in self.jobs:
            job.wait(120)


@pytest.fixture
def hosts(tmp_path, monkeypatch):
    assert IP, "these tests need iproute2"
    monkeypatch.chdir(tmp_path)
    Path("config.toml").write_text(CONFIG.to_toml(), encoding="utf-8")
    as_root = ["--map-root-user"] if os.getuid() else []
    command = ["unshare", "--net", *as_root, "sh", DATA / "two_hosts.sh"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as network:
        hosts = Hosts(network.stdout.readline().split())
        assert hosts.namespaces, "these tests need the right to make network namespaces"
        yield hosts
        hosts.stop()


def test_two_hosts_lose_their_link_resume_and_match_two_local_processes(hosts, no_plots):
    hosts.start_and_pause()
    hosts.set_link("down")
    Path("pause").unlink()
    for host in (0, 1):
        assert hosts.error(host).startswith(f"error: rank {1 - host} on ")
        assert "has not answered" in hosts.error(host)
        assert hosts.error(host).endswith("go on with --resume")
    hosts.stop()
    assert Path("hosts/checkpoint.safetensors").exists()

    hosts.set_link("up")
    hosts.start(SLOW_RANK="1")  # its last snapshot outlasts the limit on silence
    assert [job.wait(600) for job in hosts.jobs] == [0, 0]
    local = train(CONFIG, "local", cores=2)
    assert weights(Path("hosts")) == weights(local.folder)
    assert results(Path("hosts"))[1] == results(local.folder)[1]


def weights(folder):
    """The model's tensors as bytes. The files differ, since they record `cores`."""
    return {name: each.tobytes() for name, each in load_file(folder / "model.safetensors").items()}


@pytest.mark.parametrize(
    ("number", "lost", "cause"), [(signal.SIGKILL, 0, "has stopped"), (signal.SIGSTOP, 1, "has not answered")]
)
def test_a_rank_that_is_killed_or_frozen_is_named(hosts, number, lost, cause):
    victim = hosts.start_and_pause()[lost]
    os.kill(victim, number)
    Path("pause").unlink()
    try:
        error = hosts.error(1 - lost)
    finally:
        if number == signal.SIGSTOP:
            os.kill(victim, signal.SIGKILL)
    assert error.startswith(f"error: rank {lost} on ")
    assert cause in error


def test_a_forgotten_interface_gets_one_line_on_both_hosts(hosts):
    hosts.start(interface=None)
    for host in (0, 1):
        assert "set GLOO_SOCKET_IFNAME" in hosts.error(host)
