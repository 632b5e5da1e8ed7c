"""What torchrun tells a process, read without importing torch."""

import os


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def is_leader() -> bool:
    """Whether this process is rank 0, as any process is without torchrun."""
    return not under_torchrun() or os.environ["RANK"] == "0"
