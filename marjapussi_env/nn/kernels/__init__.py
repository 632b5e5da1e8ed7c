"""The kernels that run a compiled network on the CPU."""
