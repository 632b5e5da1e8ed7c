"""Training by PPO self-play: `train`, `exploit` and their `Config`."""

from .config import Config, load_config
from .runs.exploiter import exploit
from .runs.launch import train

__all__ = ["Config", "exploit", "load_config", "train"]
