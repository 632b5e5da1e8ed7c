import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

KILLS_ITS_PARENT = """
import os, time

def make(rules, seed):
    with open("pids.txt", "a") as file:
        print(os.getpid(), file=file)
    os.kill({parent}, 9)
    time.sleep(600)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGKILL")
def test_the_workers_of_a_killed_evaluation_end(tmp_path):
    """The job's output ends only when every process that inherited it has ended."""
    script = (
        "import os, pathlib, marjapussi_env as mp\n"
        f"pathlib.Path('killer.py').write_text({KILLS_ITS_PARENT!r}.format(parent=os.getpid()))\n"
        "mp.evaluate('killer:make', 'random', matches=256, workers=2)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True
    ) as job:
        try:
            job.communicate(timeout=90)
        except subprocess.TimeoutExpired:
            os.killpg(job.pid, signal.SIGKILL)
            raise
    assert job.returncode == -signal.SIGKILL
    assert str(job.pid) not in Path(tmp_path, "pids.txt").read_text(encoding="utf-8").split()
