"""Devices, and the processes that share a run."""
