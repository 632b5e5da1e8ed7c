"""Running a trainer until its budget is spent or it is told to stop, with snapshots and checkpoints on the way."""

import logging
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from marjapussi_env.support.checks import InputError
from marjapussi_env.support.importing import users_code
from marjapussi_env.support.run_folder import Metrics

from ..errors import DivergedError
from ..parallel.ranks import Ranks
from .folder import RunFolder
from .metrics_log import MetricsLog
from .signals import stop_requests
from .trainer import Trainer

Report = Callable[[Metrics], object]
_log = logging.getLogger(__name__)


def follow(ranks: Ranks) -> None:
    """Take part in a run as any rank but the leader, which sends the plan."""
    run(Trainer(ranks.from_leader(None), ranks), None)


def run(trainer: Trainer, folder: RunFolder | None, report: Report | None = None) -> int | None:
    """Train, and return the signal that stopped it, if one did. All ranks call this; only the leader has a folder."""
    first_model = trainer.model()
    try:
        with (
            stop_requests() as stops,
            MetricsLog(folder.path, trainer.counters.steps) if folder else nullcontext() as log,
        ):
            return _loop(trainer, folder, log, report, stops)
    except SystemExit:
        with users_code("during training, your code"):  # such as a network's `sys.exit`
            raise
    except DivergedError as error:
        if folder and not folder.model_path.exists():
            first_model.save(folder.model_path)
        fix = "begin a new run from it with --start-from and a lower ppo.learning_rate"
        raise DivergedError(f"{error}, so the run has stopped at its last good model; {fix}") from None


@contextmanager
def _skipped_if_in_use() -> Iterator[None]:
    """Skip a write that is refused. On Windows a file cannot be replaced while a viewer holds it open."""
    try:
        yield
    except PermissionError as error:
        _log.warning("%s could not be replaced (%s), so it is out of date for now.", error.filename, error.strerror)


def _loop(
    trainer: Trainer, folder: RunFolder | None, log: MetricsLog | None, report: Report | None, stops: list[int]
) -> int | None:
    """Update until the budget is spent or a signal is in `stops`, and return that signal if it cut the run short."""
    counters, ranks, settings = trainer.counters, trainer.ranks, trainer.config.report
    began, saved_at, stopped_by = time.monotonic() - counters.seconds, counters.seconds, 0
    if trainer.progress == 1 and folder:  # it may have died between its last checkpoint and the model
        trainer.model().save(folder.model_path)
    while trainer.progress < 1 and not stopped_by:
        spent, stage_end = trainer.progress, trainer.stage_end
        metrics = trainer.update()
        # All ranks must take the same branches, so they go by the leader's clock and stop if any is asked to.
        counters.seconds, interrupts, terminations = ranks.total(
            [time.monotonic() - began if ranks.leads else 0, signal.SIGINT in stops, signal.SIGTERM in stops]
        )
        stopped_by = signal.SIGINT if interrupts else signal.SIGTERM if terminations else 0
        if stopped_by:
            stops.append(stopped_by)  # it has its usual effect on every rank
        failure = None
        stage_ended = trainer.stage_end != stage_end
        snapshot = stage_ended or int(trainer.progress * settings.snapshots) > int(spent * settings.snapshots)
        if snapshot:
            try:
                metrics |= trainer.validate()
            except InputError as error:  # a baseline's fault must not cost the training
                failure = error
            if folder:
                trainer.model().save(folder.place_for_snapshot(counters.steps))
        place = {"updates": counters.updates, "steps": counters.steps, "seconds": counters.seconds}
        metrics = {**place, "progress": trainer.progress, **metrics}
        if log:
            log.write(metrics)
        last = bool(stopped_by or failure or trainer.progress == 1)
        if last or snapshot or counters.seconds - saved_at >= settings.checkpoint_seconds:
            with nullcontext() if last else _skipped_if_in_use():
                trainer.save(folder)
            saved_at = counters.seconds
        if failure:
            raise failure
        if report:
            report(metrics)
        if folder and (snapshot or stopped_by):
            from .progress_plot import plot_run

            with _skipped_if_in_use():
                plot_run(folder.path, counters.updates, 1 / trainer.config.variant.sides)
    return stopped_by if stopped_by and trainer.progress < 1 else None
