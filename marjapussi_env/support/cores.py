"""How many cores there are to use."""


def usable_cores() -> int:
    """The number of cores that this process may use, given its affinity and any container's CPU limit."""
    from joblib import cpu_count  # slow to import

    return cpu_count()
