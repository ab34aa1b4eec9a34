"""Which writing systems a text is in."""

import unicodedata
from collections import Counter

UNSPACED = {"HANGUL", "CJK", "HIRAGANA", "KATAKANA", "THAI"}
"""Scripts whose words are better read as runs of characters."""


def script_shares(text: str) -> dict[str, float]:
    """The share of the letters that each script has."""
    counts: Counter[str] = Counter()
    for character, count in Counter(text).items():
        if character.isalpha():
            counts[unicodedata.name(character, "?").partition(" ")[0]] += count
    return {script: count / counts.total() for script, count in counts.items()}
