import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Ge

from ..tokenizer import Decoder, Tokenizer

WORD = r"[^\W_]+(?:['’][^\W_]+)*"
MARK = r"(?:[^\w\s]|_)"
PATTERNS = {
    # A mark carries the spaces beside it, so the model learns the text's own spacing and the
    # only space left to restore is the one between two words.
    "spaced": re.compile(rf"{WORD}| ?{MARK} ?|\n|[^\S\n]{{2,}}|[^\S ]"),
    "bare": re.compile(rf"{WORD}|{MARK}|\n"),
    "none": re.compile(rf"{WORD}"),
    "attached": re.compile(r"\S+|\n"),
}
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

    def state(self) -> Any:
        # For readers of an export; `marks` already says it.
        return {"pattern": PATTERNS[self.marks].pattern}

    def normalize(self, text: str) -> str:
        return text.lower() if self.lowercase else text

    def split(self, text: str) -> list[str]:
        return PATTERNS[self.marks].findall(text)

    def settled(self, text: str) -> int:
        matches = list(PATTERNS[self.marks].finditer(text, max(0, len(text) - LONGEST_TOKEN)))
        open_from = len(text) - text.endswith(("'", "’"))  # "it'" may yet become "it's".
        ends = [match.end() for match in matches if match.end() < open_from]
        return ends[-1] if ends else max(0, len(text) - LONGEST_TOKEN)

    def pattern(self) -> str:
        # RE2's own \w and \s know ASCII alone.
        space = r"\t\x0b-\r\x1c-\x1f\x85\p{Z}"
        pattern = PATTERNS[self.marks].pattern
        for python, re2 in (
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
        return self.previous[-1:].isalnum() and token[:1].isalnum()

    def push(self, token: str) -> str:
        piece = " " + token if self.needs_space(token) else token
        self.previous = token
        return piece


class BareWordDecoder(WordDecoder):
    """Spaces marks by the rules of English, since the tokens do not say how."""

    def needs_space(self, token: str) -> bool:
        return self.previous not in NO_SPACE_AFTER and token not in NO_SPACE_BEFORE
