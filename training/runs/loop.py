"""Running a trainer until its budget is spent or it is told to stop, with snapshots and checkpoints on the way."""

import signal
import time
from collections.abc import Callable
from contextlib import nullcontext

from ..errors import DivergedError
from .folder import RunFolder
from .metrics import Figures, Metrics
from .signals import stop_requests
from .trainer import Trainer

Report = Callable[[Figures], object]


def run(trainer: Trainer, folder: RunFolder | None, report: Report | None = None) -> int | None:
    """Every rank calls this, and only the leader has the folder. Returns the signal that stopped it, if one did."""
    first_model = trainer.model()
    try:
        with stop_requests() as stops, Metrics(folder.path, trainer.counters.steps) if folder else nullcontext() as log:
            return _loop(trainer, folder, log, report, stops)
    except DivergedError as error:
        if folder and not folder.model_path.exists():
            first_model.save(folder.model_path)
        fix = "begin a new run from it with --start-from and a lower ppo.learning_rate"
        raise DivergedError(f"{error}, so the run has stopped at its last good model; {fix}") from None


def _loop(
    trainer: Trainer, folder: RunFolder | None, log: Metrics | None, report: Report | None, stops: list[int]
) -> int | None:
    counters, ranks, plan = trainer.counters, trainer.ranks, trainer.plan
    began, saved_at, stopped_by = time.monotonic() - counters.seconds, counters.seconds, 0
    if trainer.progress == 1 and folder:  # it may have died between its last checkpoint and the model
        trainer.model().save(folder.model_path)
    while trainer.progress < 1 and not stopped_by:
        spent, figures = trainer.progress, trainer.update()
        # All ranks must take the same turns, so they go by the leader's clock and stop if any is asked to.
        counters.seconds, interrupts, terminations = ranks.total(
            [(time.monotonic() - began) * ranks.leads, signal.SIGINT in stops, signal.SIGTERM in stops]
        )
        stopped_by = signal.SIGINT if interrupts else signal.SIGTERM if terminations else 0
        snapshot = int(trainer.progress * plan.snapshots) > int(spent * plan.snapshots)
        if snapshot:
            figures |= trainer.validate()
            if folder:
                folder.save_snapshot(counters, trainer.model())
        place = {"updates": counters.updates, "steps": counters.steps, "seconds": counters.seconds}
        figures = {**place, "progress": trainer.progress, **figures}
        if log:
            log.write(figures)
        if report:
            report(figures)
        if snapshot or stopped_by or counters.seconds - saved_at >= plan.checkpoint_seconds:
            trainer.save(folder)
            saved_at = counters.seconds
        if folder and (snapshot or stopped_by):
            from .plot import plot_run

            plot_run(folder.path, counters.updates, 1 / trainer.rules.sides)
    return stopped_by if stopped_by and trainer.progress < 1 else None
