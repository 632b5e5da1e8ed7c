"""PPO self-play for Marjapussi."""

from .config import Config, load_config
from .exploiter import exploit
from .launch import train

__all__ = ["Config", "exploit", "load_config", "train"]
