"""PPO self-play for Marjapussi."""

from .config import Config, load_config
from .launch import train

__all__ = ["Config", "load_config", "train"]
