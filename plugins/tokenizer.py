"""Tokenizers cut text into token strings. The engine counts them and assigns the ids."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar


class Decoder:
    """Turns one sequence's tokens back into text as they arrive."""

    def push(self, token: str) -> str:
        """The text that `token` adds. Text that may still change can be held back."""
        return token

    def flush(self) -> str:
        """Whatever was held back, at the end of the sequence."""
        return ""


class Tokenizer:
    """Only `name` and `split` are required. The parameters of `__init__` are its options."""

    name: ClassVar[str]

    min_count: int | None = 1
    """How often a token must occur to get an id. None means twice, or once in a tiny corpus."""

    max_size: int = 100_000
    """At most this many of the commonest tokens get an id."""

    def fit(self, texts: Iterable[str]) -> None:
        """Learn from a sample of the corpus. Whatever is learned must appear in `state`."""

    def state(self) -> Any:
        """What `fit` learned, as JSON data. It is saved in the model file."""

    def restore(self, state: Any) -> None:
        """Take back what `state` returned."""

    def alphabet(self) -> Iterable[str]:
        """Tokens that need an id even if the corpus never uses them on their own."""
        return ()

    def normalize(self, text: str) -> str:
        """The text without what this tokenizer ignores, such as letter case."""
        return text

    def split(self, text: str) -> list[str]:
        """The tokens of normalised text."""
        raise NotImplementedError

    def settled(self, text: str) -> int:
        """The length of the start of `text` whose tokens stay the same however it goes on."""
        return len(text)

    def pattern(self) -> str | None:
        """An RE2 expression whose matches are the tokens, if `normalize` at most lowers case.

        With one, an exported classifier takes raw text instead of token ids.
        """
        return None

    def decoder(self) -> Decoder:
        """A decoder for one new sequence."""
        return Decoder()

    def join(self, tokens: Sequence[str]) -> str:
        """The text of a whole sequence."""
        decoder = self.decoder()
        return "".join(map(decoder.push, tokens)) + decoder.flush()
