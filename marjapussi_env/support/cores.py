"""How many cores there are to use."""


def usable_cores() -> int:
    """It heeds the process's affinity and a container's CPU limit."""
    from joblib import cpu_count  # slow to import

    return cpu_count()
