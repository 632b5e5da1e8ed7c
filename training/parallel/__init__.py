"""Data-parallel training: devices, and the processes (ranks) that share a run. Rank 0 is the leader."""
