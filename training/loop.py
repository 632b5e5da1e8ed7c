"""Running a trainer until its budget is spent or it is told to stop, with snapshots and checkpoints on the way."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from .errors import DivergedError
from .folder import RunFolder
from .metrics import Figures, Metrics
from .trainer import Trainer

Report = Callable[[Figures], object]


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    """Ctrl-C and SIGTERM are noted in the list. A second Ctrl-C does not wait."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    may_listen = threading.current_thread() is threading.main_thread()
    theirs = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM) if may_listen}
    try:
        yield received
    finally:
        for number, handler in theirs.items():
            signal.signal(number, handler)


def run(trainer: Trainer, folder: RunFolder | None, report: Report | None = None) -> int | None:
    """Every rank calls this, and only the leader has the folder. Returns the signal that stopped it, if one did."""
    first_model = trainer.model()
    try:
        with stop_requests() as stops, Metrics(folder.path, trainer.position.steps) if folder else nullcontext() as log:
            return _loop(trainer, folder, log, report, stops)
    except DivergedError as error:
        if folder and not folder.model_path.exists():
            first_model.save(folder.model_path)
        fix = "begin a new run from it with --start-from and a lower ppo.learning_rate"
        raise DivergedError(f"{error}, so the run has stopped at its last good model; {fix}") from None


def _loop(
    trainer: Trainer, folder: RunFolder | None, log: Metrics | None, report: Report | None, stops: list[int]
) -> int | None:
    position, ranks, plan = trainer.position, trainer.ranks, trainer.config.report
    began, saved_at, stopped_by = time.monotonic() - position.seconds, position.seconds, 0
    if trainer.progress == 1 and folder:  # it may have died between its last checkpoint and the model
        trainer.model().save(folder.model_path)
    while trainer.progress < 1 and not stopped_by:
        spent, figures = trainer.progress, trainer.update()
        # All ranks must take the same turns, so they go by the leader's clock and stop if any is asked to.
        position.seconds, interrupts, terminations = ranks.total(
            [(time.monotonic() - began) * ranks.leads, signal.SIGINT in stops, signal.SIGTERM in stops]
        )
        stopped_by = signal.SIGINT if interrupts else signal.SIGTERM if terminations else 0
        snapshot = int(trainer.progress * plan.snapshots) > int(spent * plan.snapshots)
        if snapshot:
            figures |= trainer.validate()
            if folder:
                folder.save_snapshot(position, trainer.model())
        place = {"updates": position.updates, "steps": position.steps, "seconds": position.seconds}
        figures = {**place, "progress": trainer.progress, **figures}
        if log:
            log.write(figures)
        if report:
            report(figures)
        if snapshot or stopped_by or position.seconds - saved_at >= plan.checkpoint_seconds:
            trainer.save(folder)
            saved_at = position.seconds
        if folder and (snapshot or stopped_by):
            from .plot import plot_run

            plot_run(folder.path, position.updates, 1 / trainer.config.variant.sides)
    return stopped_by if stopped_by and trainer.progress < 1 else None
