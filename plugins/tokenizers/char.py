from dataclasses import dataclass

from ..tokenizer import Tokenizer


@dataclass
class Char(Tokenizer):
    """One token per character."""

    name = "char"
    lowercase: bool = False

    def normalize(self, text: str) -> str:
        return text.lower() if self.lowercase else text

    def split(self, text: str) -> list[str]:
        return list(text)

    def pattern(self) -> str:
        return "(?s:.)"
