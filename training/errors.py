"""The errors of a run that fails through no mistake in its input."""


class TrainingError(RuntimeError):
    """The run has stopped, and its folder holds the last good model and checkpoint."""


class DivergedError(TrainingError):
    """Training has produced a number that is not finite."""


class RankLostError(TrainingError):
    """Another process of the run has died, frozen or been cut off."""


def first_line(error: Exception) -> str:
    """The first line of an error's message, without the paragraphs of advice that torch adds."""
    return str(error).strip().partition("\n")[0]
