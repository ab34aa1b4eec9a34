"""How each result looks, on the console and in the chat alike."""

from . import classify, corpus, language, models, training
from .base import view

__all__ = ["classify", "corpus", "language", "models", "training", "view"]
