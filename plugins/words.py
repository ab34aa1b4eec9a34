"""What a word is, in every script.

A word starts with a letter or a digit. It goes on through combining marks, which are the vowels
of Hindi, Tamil and Thai, and through the zero-width joiners of Persian and Sinhala. Python's `\\w`
and `str.isalnum` know neither.
"""

import unicodedata

APOSTROPHES = ("'", "’")
JOINERS = "\u200c\u200d"
LETTER = r"[^\W_]"

# `re` has no \p{M}, and asking `unicodedata` about every character would slow each start. These
# are the marks of Unicode 18 and the joiners; a range may also span letters, which does no harm.
# Models store their pattern, so the list must never change: new marks need a new pattern.
_COMBINING_RANGES = (
    r"\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1-\u05c2\u05c4-\u05c5\u05c7-\u05c9"
    r"\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u0711-\u07f3"
    r"\u07fd\u0816-\u082d\u0859-\u085b\u0897-\u08e1\u08e3-\u0963\u0981-\u09e3\u09fe-\u0a75"
    r"\u0a81-\u0ae3\u0afa-\u0b63\u0b82-\u0bd7\u0c00-\u0c63\u0c81-\u0c83\u0cbc-\u0d4d"
    r"\u0d57-\u0d63\u0d81-\u0df3\u0e31-\u0e3a\u0e47-\u0e4e\u0eb1-\u0ece\u0f18-\u0f19\u0f35"
    r"\u0f37\u0f39\u0f3e-\u0f84\u0f86-\u0fbc\u0fc6\u102b-\u103e\u1056-\u109d\u135d-\u135f"
    r"\u1712-\u1734\u1752-\u17d3\u17dd\u180b-\u180d\u180f-\u193b\u1a17-\u1a1b\u1a55-\u1a7f"
    r"\u1ab0-\u1b44\u1b6b-\u1b73\u1b80-\u1bf3\u1c24-\u1c37\u1cd0-\u1cd2\u1cd4-\u1cf9"
    r"\u1dc0-\u1dff\u200c-\u200d\u20d0-\u20f0\u2cef-\u2cf1\u2d7f-\u2dff\u302a-\u302f"
    r"\u3099-\u309a\ua66f-\ua672\ua674-\ua67d\ua69e-\ua6f1\ua802-\ua827\ua82c\ua880-\ua8c5"
    r"\ua8e0-\ua8f1\ua8ff-\ua92d\ua947-\ua953\ua980-\ua9c0\ua9e5-\uaa4d\uaa7b-\uaac1"
    r"\uaaeb-\uaaef\uaaf5-\uaaf6\uabe3-\uabea\uabec-\uabed\ufb1e\ufe00-\ufe0f\ufe20-\ufe2f"
    r"\U000101fd\U000102e0\U00010376-\U0001037a\U00010a01-\U00010a3f\U00010ae5-\U00010ae6"
    r"\U00010d24-\U00010d6d\U00010eab-\U00010eac\U00010ecb-\U00010ecf\U00010ef0-\U00010f50"
    r"\U00010f82-\U00010f85\U00011000-\U00011046\U00011070-\U000110ba\U000110c2"
    r"\U00011100-\U00011134\U00011145-\U00011173\U00011180-\U000111c0\U000111c9-\U000111cc"
    r"\U000111ce-\U000111cf\U0001122c-\U00011237\U0001123e-\U00011241\U000112df-\U000113d2"
    r"\U000113e1-\U00011446\U0001145e-\U000114c3\U000115af-\U000115c0\U000115dc-\U00011640"
    r"\U000116ab-\U000116b7\U0001171d-\U0001172b\U0001182c-\U0001183a\U00011930-\U00011943"
    r"\U000119d1-\U000119e0\U000119e4-\U00011a3e\U00011a47-\U00011a99\U00011b60-\U00011b67"
    r"\U00011c2f-\U00011c3f\U00011c92-\U00011df0\U00011ef3-\U00011ef6\U00011f00-\U00011f42"
    r"\U00011f5a\U00013440-\U00013455\U0001611e-\U0001612f\U00016af0-\U00016af4"
    r"\U00016b30-\U00016b36\U00016f4f-\U00016f92\U00016fe4-\U00016ff1\U0001bc9d-\U0001bc9e"
    r"\U0001cf00-\U0001cf46\U0001d127-\U0001d128\U0001d165-\U0001d169\U0001d16d-\U0001d172"
    r"\U0001d17b-\U0001d182\U0001d185-\U0001d18b\U0001d1aa-\U0001d1ad\U0001d242-\U0001d244"
    r"\U0001d250-\U0001d252\U0001d25b-\U0001d25c\U0001d25f\U0001d280-\U0001d281"
    r"\U0001da00-\U0001da36\U0001da3b-\U0001da6c\U0001da75\U0001da84\U0001da9b-\U0001daaf"
    r"\U0001e000-\U0001e08f\U0001e130-\U0001e136\U0001e2ae-\U0001e2ef\U0001e4ec-\U0001e4ef"
    r"\U0001e5ee-\U0001e5ef\U0001e6e3-\U0001e6f5\U0001e8d0-\U0001e94a\U000e0100-\U000e01ef"
)
# Most words end at a space or a Latin mark, and the look ahead spares them the long list.
COMBINING = rf"(?![\x00-\u02ff])[{_COMBINING_RANGES}]"

WORD = rf"{LETTER}+(?:['’]{LETTER}+|{COMBINING}{LETTER}*)*"
"""One word, as an expression for Python's `re`."""
REST_OF_WORD = rf"(?:{LETTER}|['’](?={LETTER})|{COMBINING})+"

_RE2_RUN = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\x{200c}\x{200d}]*"
RE2_WORD = rf"{_RE2_RUN}(?:['’]{_RE2_RUN})*"
"""The same for RE2, which runs inside an exported classifier."""


def is_word_part(character: str) -> bool:
    """Whether one character can go on with a word: a letter, digit, combining mark or joiner."""
    return character.isalnum() or _is_combining(character)


def has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def ends_in_word(text: str) -> bool:
    """A mark belongs to what it stands on, so the one that colours an emoji ends no word."""
    for character in reversed(text):
        if not _is_combining(character):
            return character.isalnum()
    return False


def last_word(text: str) -> str:
    """The word that `text` ends in, with its apostrophes. Empty if it ends in anything else."""
    start = len(text)
    while start and (is_word_part(text[start - 1]) or text[start - 1] in APOSTROPHES):
        start -= 1
    while start < len(text) and not text[start].isalnum():
        start += 1
    return text[start:]


def _is_combining(character: str) -> bool:
    if character.isascii():
        return False
    return character in JOINERS or unicodedata.category(character).startswith("M")
