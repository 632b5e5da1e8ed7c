"""Numba kernels that serve every game. They trust their input: callers check it first."""
