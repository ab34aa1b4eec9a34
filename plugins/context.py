"""What a plugin's command may ask of rnnchat."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from .source import Document, ReadOptions


class Prediction(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def probability(self) -> float: ...


class Score(Protocol):
    @property
    def log_probability(self) -> float: ...
    @property
    def bits_per_char(self) -> float: ...


class Model(Protocol):
    """An open language model."""

    def sample(self, prompt: str = "") -> str: ...
    def next(self, prompt: str, k: int = 10) -> Sequence[Prediction]: ...
    def score(self, text: str) -> Score: ...


class Context:
    """Passed to a command that has a parameter of this type."""

    def open_model(self, name: str | None = None) -> Model:
        """A language model by name or path. By default, the one a built-in command would take."""
        raise NotImplementedError

    def read_corpus(self, corpus: str, options: ReadOptions | None = None) -> Iterator[Document]:
        """Whole documents, exactly as training would see them."""
        raise NotImplementedError
