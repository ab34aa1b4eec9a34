"""Tells a list, whose lines are documents, from verse, tunes and prose, whose lines are not."""

import re
from collections.abc import Callable
from itertools import groupby
from statistics import median

from .tables.names import LIST_HEADING, is_called

FEWEST_ITEMS = 5
# More lines than nearly any poem or song has.
LONG_LIST = 200
LINES_JUDGED = 2000
NAME_WORDS, PHRASE_WORDS, TITLE_WORDS = 2, 5, 20
FEWEST_TITLES = 20
SPEAKER = re.compile(r"[^\W\d][^:]{0,20}: ")


def is_list(text: str, is_one_of_many: bool = False) -> bool:
    lines = [line.strip() for line in text.strip().split("\n", LINES_JUDGED)[:LINES_JUDGED]]
    items = [line for line in lines if line]
    if len(items) < FEWEST_ITEMS or _has_speakers(items):
        return False
    words = median(len(item.split()) for item in items)
    are_names = words <= NAME_WORDS and _share(items, _is_a_name) >= 0.8
    # Blank lines part the stanzas of a poem. A list has none, or one after every item.
    groups = sum(1 for filled, _ in groupby(lines, bool) if filled)
    most_groups = 1 + len(items) / (10 if are_names else 100)
    if most_groups < groups < len(items):
        return False
    if has_heading(text) and words <= TITLE_WORDS:
        return True
    if is_one_of_many and not are_names and len(items) < LONG_LIST:
        return False  # Lyrics come a file each, and often with no stanzas or punctuation.
    return _are_phrases(items) if words <= PHRASE_WORDS else _are_titles(items, words)


def has_heading(text: str) -> bool:
    """A list saved from a table starts with its column's name."""
    first, _, rest = text.lstrip()[:200].partition("\n")
    return is_called(first, LIST_HEADING) and not rest.startswith("\n")


def _are_phrases(items: list[str]) -> bool:
    is_short = _share(items, lambda item: len(item) > 80) <= 0.02
    return is_short and _share(items, lambda item: item[-1] in ".,;:!?。") <= 0.2


def _are_titles(items: list[str], words: float) -> bool:
    """Unlike a song they do not repeat, and unlike wrapped prose they do not run on."""
    return (
        len(items) >= FEWEST_TITLES
        and words <= TITLE_WORDS
        and len(set(items)) >= 0.9 * len(items)
        and _share(items, lambda item: item[-1] in ".,;:。") <= 0.1
        and not _is_wrapped(items)
    )


def _is_wrapped(lines: list[str]) -> bool:
    """Most lines stop just short of one width."""
    width = sorted(map(len, lines))[int(0.95 * len(lines))]
    is_full = _share(lines, lambda line: len(line) >= 0.85 * width) >= 0.7
    starts_midway = _share(lines, lambda line: not line[0].isupper()) >= 0.5
    return is_full and starts_midway


def _has_speakers(lines: list[str]) -> bool:
    speakers = [found[0] for found in map(SPEAKER.match, lines) if found]
    return len(speakers) > len(lines) / 2 and 2 <= len(set(speakers)) <= len(speakers) / 2


def _is_a_name(item: str) -> bool:
    return re.search(r"[\d|:]", item) is None


def _share(items: list[str], test: Callable[[str], bool]) -> float:
    return len(list(filter(test, items))) / len(items)
