import contextlib
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from helpers import DATA

from marjapussi_env.support.torch_threads import one_torch_thread


def in_a_new_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def test_threads_that_overlap_leave_the_count_as_it_was(two_torch_threads):
    inside, may_leave = threading.Event(), threading.Event()

    def later():
        with one_torch_thread(), one_torch_thread():
            inside.set()
            may_leave.wait(30)
            return torch.get_num_threads()

    with ThreadPoolExecutor(1) as pool:
        with one_torch_thread():
            count = pool.submit(later)
            inside.wait(30)
        may_leave.set()
    assert (count.result(), torch.get_num_threads(), in_a_new_thread(torch.get_num_threads)) == (1, 2, 2)


@pytest.mark.slow
def test_forked_workers_play_models_after_the_parent_has_used_threads():
    with subprocess.Popen([sys.executable, DATA / "forked_models.py"], start_new_session=True) as script:
        try:
            assert script.wait(300) == 0
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(script.pid, signal.SIGKILL)  # with any worker that hangs
