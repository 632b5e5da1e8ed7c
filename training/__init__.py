"""PPO self-play for Marjapussi."""

from .config import Config, load_config
from .runs.exploiter import exploit
from .runs.launch import train

__all__ = ["Config", "exploit", "load_config", "train"]
