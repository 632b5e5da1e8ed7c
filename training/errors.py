"""The errors of a run that fails through no mistake in its input."""


class TrainingError(RuntimeError):
    """The run has stopped, and its folder holds the last good model and checkpoint."""


class DivergedError(TrainingError):
    """Training has produced a number that is not finite."""


class RankLostError(TrainingError):
    """Another process of the run has died, frozen or been cut off."""
