"""`marjapussi train` as one rank under torchrun, with the time limits and the delays that the test asks for."""

import os
import time
from pathlib import Path

from marjapussi_env.cli import main
from marjapussi_training.parallel import heartbeat
from marjapussi_training.runs.trainer import Trainer

rank, update, validate = os.environ["RANK"], Trainer.update, Trainer.validate


def pausing_update(trainer):
    """Stay in mid-run for as long as the file `pause` exists."""
    while trainer.counters.updates == 3 and Path("pause").exists():
        Path(f"paused-{rank}").write_text(str(os.getpid()), encoding="utf-8")
        time.sleep(0.1)
    return update(trainer)


def slow_validate(trainer):
    if rank == os.environ.get("SLOW_RANK") and trainer.progress == 1:
        time.sleep(heartbeat.SILENCE_SECONDS + 2 * heartbeat.GRACE_SECONDS)
    return validate(trainer)


heartbeat.SILENCE_SECONDS = int(os.environ.get("SILENCE_SECONDS", 5))
heartbeat.GRACE_SECONDS = 2
Trainer.update, Trainer.validate = pausing_update, slow_validate
main()
