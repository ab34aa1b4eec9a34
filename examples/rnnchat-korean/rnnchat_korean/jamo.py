import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from unicodedata import normalize

from rnnchat.plugins import Decoder, Tokenizer

INITIALS = [chr(code) for code in range(0x1100, 0x1113)]
VOWELS = [chr(code) for code in range(0x1161, 0x1176)]
FINALS = [chr(code) for code in range(0x11A8, 0x11C3)]
# A vowel says whether a final consonant follows, so a syllable's last token is known as such.
CLOSED_VOWELS = [vowel + "+" for vowel in VOWELS]
LETTERS = {token: token[0] for token in INITIALS + VOWELS + CLOSED_VOWELS + FINALS}
SYLLABLE = re.compile("[가-힣]")


class Jamo(Tokenizer):
    """Hangul syllables as their letters; any other character as itself."""

    name = "jamo"

    def alphabet(self) -> Iterable[str]:
        return LETTERS

    def split(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(_spell, text)))

    def join(self, tokens: Sequence[str]) -> str:
        return normalize("NFC", "".join(LETTERS.get(token, token) for token in tokens))

    def decoder(self) -> Decoder:
        return SyllableDecoder()


class SyllableDecoder(Decoder):
    """Letters that make no syllable, as a young model writes them, are left out."""

    def __init__(self) -> None:
        self.held = ""

    def push(self, token: str) -> str:
        if token not in LETTERS:
            self.held = ""
            return token
        self.held = token if token in INITIALS else self.held + LETTERS[token]
        if token in INITIALS or token in CLOSED_VOWELS:
            return ""
        text, self.held = normalize("NFC", self.held), ""
        return text[0] if SYLLABLE.match(text) else ""


@cache
def _spell(character: str) -> list[str]:
    if not SYLLABLE.match(character):
        return [character]
    initial, vowel, *final = normalize("NFD", character)
    return [initial, vowel + "+" * len(final), *final]
