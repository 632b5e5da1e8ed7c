"""Training by PPO self-play, with `train`, `exploit` and their `Config`, and a `RunWriter` for any other algorithm."""

from .config import Config, load_config
from .runs.exploiter import exploit
from .runs.launch import train
from .runs.writer import RunWriter, network_inputs

__all__ = ["Config", "RunWriter", "exploit", "load_config", "network_inputs", "train"]
