"""The rules as numba kernels over one integer row per game. Kernels trust their input: callers check it first."""
