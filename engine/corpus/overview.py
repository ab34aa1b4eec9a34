"""What a corpus holds."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...plugins import Document, Event, Progress
from ...plugins.events import Job
from ...plugins.tokenizers.word import WORD
from .reader import Reader

FIRST_DOCUMENTS = 3
CLOUD_WORDS = 80
COUNTED_CHARACTERS = 5_000_000
PROGRESS_STEP = 1_000_000
STOP_WORDS = frozenset(
    re.findall(
        r"\S+",
        """a about after all also am an and any are as at be because been before being but by can
        could did do does don't for from had has have he her here him his how i i'll i'm if in into
        is it it's its just may me more must my no nor not now of off on one only or other our out
        over said shall she should so some such than that the their them then there these they this
        those thou thee thy to too up upon us very was we were what when where which who why will
        with would yet you your 그 이 저 것 수 등 더 또 좀 잘 안 못 한 할 그리고 그러나 하고 하는
        있는 있다 없는 것이 것을 것은 것이다 그는 그의 나는 내가 이런 그런 하였다 같은""",
    )
)


@dataclass(frozen=True)
class Overview(Event):
    documents: int
    characters: int
    words: int
    labels: dict[str, int]
    skipped: int
    skipped_by_reason: dict[str, int]
    masked: dict[str, int]
    """How many phone numbers, e-mail addresses and card numbers were masked in chats."""
    lengths: dict[str, int]
    """Of documents, in characters: shortest, median and longest."""
    first: list[str]
    common_words: dict[str, int]
    """Counted in the first five million characters, without words such as "the"."""


def survey(reader: Reader) -> Job[Overview]:
    lengths: list[int] = []
    labels: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    first: list[str] = []
    words = characters = 0
    for piece in reader:
        if not isinstance(piece, Document):
            yield piece
            continue
        if piece.continues:
            lengths[-1] += len(piece.text)
        else:
            lengths.append(len(piece.text))
            if piece.label is not None:
                labels[piece.label] += 1
            if len(first) < FIRST_DOCUMENTS:
                first.append(piece.text.strip()[:200])
        if characters < COUNTED_CHARACTERS:
            counts.update(re.findall(WORD, piece.text.lower().replace("’", "'")))
        words += len(piece.text.split())
        if (characters + len(piece.text)) // PROGRESS_STEP > characters // PROGRESS_STEP:
            yield Progress(f"Reading: {characters:,} characters")
        characters += len(piece.text)
    telling = {word: count for word, count in counts.items() if _is_telling(word)}
    return Overview(
        documents=len(lengths),
        characters=characters,
        words=words,
        labels=dict(labels.most_common()),
        skipped=reader.skipped.total(),
        skipped_by_reason=dict(reader.skipped),
        masked=dict(reader.masker.counts),
        lengths={
            "shortest": min(lengths),
            "median": int(np.median(lengths)),
            "longest": max(lengths),
        },
        first=first,
        common_words=dict(Counter(telling or counts).most_common(CLOUD_WORDS)),
    )


def _is_telling(word: str) -> bool:
    """One Hangul syllable or Chinese character can be a word; one Latin letter says nothing."""
    is_one_letter = len(word) == 1 and word.isascii()
    return not is_one_letter and word not in STOP_WORDS
