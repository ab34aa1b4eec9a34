"""How much typing the next words would save."""

import math
import re
from dataclasses import dataclass

from ...plugins import Progress
from ...plugins.events import Job
from ...plugins.words import WORD
from .prediction import Predictor

OFFERED = 3
PROMPT_CHARACTERS = 2000
# This many words, evenly spread, give a hit rate to within two points. The keys saved vary less
# from word to word, and take a search for each letter, so fewer words are typed out.
MOST_WORDS, MOST_TYPED_OUT = 3000, 750
MOST_CHARACTERS = 500_000
MOST_LETTERS_TRIED = 12


@dataclass(frozen=True)
class Typing:
    top1: float
    top3: float
    keystrokes_saved: float
    words: int


def measure_typing(predictor: Predictor, texts: list[str], memory: bool) -> Job[Typing]:
    """A typist looks at three offers before each letter of a word, and takes one with one key."""
    words = [(text, word) for text in texts for word in _words(text)]
    words = words[:: max(1, math.ceil(len(words) / MOST_WORDS))]
    typed_out_every = math.ceil(len(words) / MOST_TYPED_OUT)
    first = offered = saved = keys = 0
    for done, (text, (gap, start, end)) in enumerate(words):
        offers = _offers(predictor, text, start, memory)
        first += text[start:end] in offers[:1]
        offered += (is_offered := text[start:end] in offers)
        if done % typed_out_every == 0:
            typed = start if is_offered else _type_on(predictor, text, start, end, memory)
            saved += end - typed - 1
            keys += gap + end - start
        yield Progress("Typing", done / len(words))
    count = max(1, len(words))
    return Typing(first / count, offered / count, saved / max(1, keys), len(words))


def _type_on(predictor: Predictor, text: str, start: int, end: int, memory: bool) -> int:
    """Where the word is first offered. If it never is, its last letter: that too takes one key."""
    for at in range(start + 1, min(end - 1, start + MOST_LETTERS_TRIED)):
        if text[at:end] in _offers(predictor, text, at, memory):
            return at
    return end - 1


def _words(text: str) -> list[tuple[int, int, int]]:
    """Each word's start and end, after the count of spaces and marks that lead up to it."""
    found, done = [], 0
    for word in re.finditer(WORD, text):
        found.append((word.start() - done, word.start(), word.end()))
        done = word.end()
    return found


def _offers(predictor: Predictor, text: str, at: int, memory: bool) -> list[str]:
    """Reading 2,000 characters anew for each key would take hours. So the network's prompt moves
    on in leaps, and holds up to 2,000 older characters too, of which its state keeps little."""
    start = max(0, at - PROMPT_CHARACTERS)
    prompt = text[start - start % PROMPT_CHARACTERS : at]
    found = predictor.words(prompt, None, OFFERED, text[start:at] if memory else "")
    return [prediction.text for prediction in found]
