"""How each result looks, on the console and in the chat alike."""

from . import language, models, training
from .base import view

__all__ = ["language", "models", "training", "view"]
