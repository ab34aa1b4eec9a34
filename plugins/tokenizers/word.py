import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Ge

from ..tokenizer import Decoder, Tokenizer
from ..words import APOSTROPHES, RE2_WORD, WORD, ends_in_word
from .stored import stored_pattern

MARK = r"(?:[^\w\s]|_)"
PATTERNS = {
    # A mark carries the spaces beside it, so the model learns the text's own spacing and the
    # only space left to restore is the one between two words.
    "spaced": rf"{WORD}| ?{MARK} ?|\n|[^\S\n]{{2,}}|[^\S ]",
    "bare": rf"{WORD}|{MARK}|\n",
    "none": WORD,
    "attached": r"\S+|\n",
}
# The first models cut words at combining marks, and keep doing so.
FIRST_WORD = r"[^\W_]+(?:['’][^\W_]+)*"
NO_SPACE_BEFORE = frozenset("\n.,;:!?)]}%”’…")
NO_SPACE_AFTER = frozenset("\n([{$“‘")
LONGEST_TOKEN = 200


@dataclass
class Word(Tokenizer):
    """One token per word, punctuation mark or line break."""

    name = "word"
    min_count: Annotated[int, Ge(1)] | None = None
    max_size: Annotated[int, Ge(1)] = 30_000
    lowercase: bool = False
    marks: Literal["spaced", "bare", "none", "attached"] = "spaced"

    def __post_init__(self) -> None:
        self._pattern = PATTERNS[self.marks]

    def fit(self, texts: Iterable[str]) -> None:
        self._pattern = PATTERNS[self.marks]

    def state(self) -> Any:
        return {"pattern": self._pattern}

    def restore(self, state: Any) -> None:
        current = PATTERNS[self.marks]
        self._pattern = stored_pattern(state, current.replace(WORD, FIRST_WORD), current)

    def normalize(self, text: str) -> str:
        return text.lower() if self.lowercase else text

    def split(self, text: str) -> list[str]:
        return re.findall(self._pattern, text)

    def settled(self, text: str) -> int:
        start = max(0, len(text) - LONGEST_TOKEN)
        # "it'" may yet become "it's".
        open_from = len(text) - 1 if text.endswith(APOSTROPHES) else len(text)
        ends = [match.end() for match in re.compile(self._pattern).finditer(text, start)]
        return max((end for end in ends if end < open_from), default=start)

    def pattern(self) -> str:
        # RE2's own \w and \s know ASCII alone.
        space = r"\t\x0b-\r\x1c-\x1f\x85\p{Z}"
        pattern = self._pattern
        for python, re2 in (
            (WORD, RE2_WORD),
            (MARK, rf"[^\p{{L}}\p{{N}}\n{space}]"),
            (r"[^\W_]", r"[\p{L}\p{N}]"),
            (r"[^\S\n]", f"[{space}]"),
            (r"[^\S ]", r"[\t-\r\x1c-\x1f\x85\xa0\x{1680}\x{2000}-\x{200a}\x{3000}]"),
            (r"\S", rf"[^\n{space}]"),
        ):
            pattern = pattern.replace(python, re2)
        return pattern

    def decoder(self) -> Decoder:
        return WordDecoder() if self.marks == "spaced" else BareWordDecoder()


class WordDecoder(Decoder):
    """Puts a space between two words."""

    def __init__(self) -> None:
        self.previous = "\n"

    def needs_space(self, token: str) -> bool:
        return token[:1].isalnum() and ends_in_word(self.previous)

    def push(self, token: str) -> str:
        piece = " " + token if self.needs_space(token) else token
        self.previous = token
        return piece


class BareWordDecoder(WordDecoder):
    """Spaces marks by the rules of English, since the tokens do not say how."""

    def needs_space(self, token: str) -> bool:
        return self.previous not in NO_SPACE_AFTER and token not in NO_SPACE_BEFORE
