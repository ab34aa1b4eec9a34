"""Where sentences end."""

import re

CLOSERS = r"[\"'”’»)\]」』]*"
# Chinese and Japanese put no space after a sentence.
END = re.compile(rf"[.!?…।؟]+{CLOSERS}(?=\s)|[。！？]+{CLOSERS}(?=[^。！？\"”’)」』])")
# A title, an initial, or the number of a step in a list.
SHORTENED = re.compile(
    r"(?:\b(?:[Mm]rs?|[Mm]s|[Dd]r|St|Prof|vs|e\.g|i\.e|[A-HJ-Z])|(?:\A|\n)\d{1,2})\Z"
)
LOOK_BEHIND = 8


def sentence_ends(text: str) -> list[int]:
    """The position after each sentence. An end shows only once something follows it."""
    return [
        end.end()
        for end in END.finditer(text)
        if end[0] != "."
        or not SHORTENED.search(text, max(0, end.start() - LOOK_BEHIND), end.start())
    ]
