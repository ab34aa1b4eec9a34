"""A turn in a dialogue: several are drawn, and the one that best fits what was said is kept.

The likeliest reply would fit anything ("I don't know"). So a reply scores by how much likelier
it is after this line than after none: mutual information (Li, Galley, Brockett, Gao and Dolan,
"A Diversity-Promoting Objective Function for Neural Conversation Models", 2016).
"""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from os.path import commonprefix

import numpy as np

from ...plugins import Text
from ...plugins.cleaning import clean
from ...plugins.sampling import DEFAULT_LENGTH, Sampling
from ...plugins.words import WORD
from ..corpus.privacy import MASKS
from ..models.encoders import is_english
from ..models.record import Record
from .contexts import Context
from .continuation import Continuation
from .core import Core
from .dialogue import AFTER_TURN, TURN
from .generation import generate
from .opener import Opener
from .scoring import text_log_probabilities
from .senses import senses_of
from .sentences import sentence_ends

DRAWS = 16
# Drawing stops once this share has finished: the rest are long, and waiting for them is slow.
ENOUGH_FINISHED = 0.7
TURN_CHARACTERS = 160
# How much of a reply's likelihood after no line at all is taken off its score. More would pick the
# true reply more often among good ones, but among a small model's own draws it prefers nonsense.
BLANDNESS_WEIGHT = 0.35
# A small network often misses the subject and the mood, which the English encoder sees. More weight
# on the subject would pick the true reply more often too, but among own draws it prefers an echo.
SUBJECT_WEIGHT, MOOD_WEIGHT = 1.5, 2.0
# The end of a longer line is what a reply answers.
SENSED_CHARACTERS = 400
# One stray word spoils a short turn. Any cooler, and all the draws may be the same bland reply.
CHAT_TEMPERATURE = 0.7
# An answer that was learned by heart should come out as it was, however long.
ANSWER_TEMPERATURE, ANSWER_CHARACTERS = 0.4, 2_000
# Their names end a turn of several lines as soon as they come. Rarer ones are cut off afterwards.
WATCHED_SPEAKERS = 8
# A reply with this share of its word pairs from one earlier line is an echo or a repeat.
MOST_COPIED = 0.6
# Korean chats are so full of laughter, written ㅋㅋ, that it would answer everything.
SAYS_SOMETHING = re.compile(r"[^\W_ㄱ-ㅣ]")
# What a corpus has where something private was, as in "My name is (name)".
PLACEHOLDER = re.compile(
    "|".join(
        [r"(?i)[(\[](?:user \d[^)\]]*|(?:your |my )?name)[)\]]", *map(re.escape, MASKS.values())]
    )
)


@dataclass(frozen=True)
class Cue:
    """What a reply answers. Both prompts end with the name of who answers."""

    line: str
    prompt: str
    contexts: list[Context]
    blank_prompt: str
    """The same without what was said."""


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: int
    """Of all the draws."""
    ended: bool
    own_tokens: int
    chopped: bool


def best_reply(
    core: Core, cue: Cue, sampling: Sampling, avoid: Sequence[str], eager: bool
) -> Generator[Text, None, Reply]:
    """One unlike the lines to `avoid`, if it can. Yields empty text while it draws, so that the
    caller can stop it. If `eager`, all draws share their first token, which is yielded at once."""
    prompt, drawing = core.prepare(cue.prompt), for_drawing(core, sampling)
    random = np.random.default_rng(sampling.seed)
    all_draws = 1 if sampling.is_greedy else DRAWS
    openers = [Opener(core, cue.blank_prompt, random)] if eager and all_draws > 1 else []
    contexts = [Context(cue.contexts[0].after, 1)] if eager or all_draws == 1 else cue.contexts
    rows: list[Continuation] = []
    opening = ""
    for after, share in contexts:
        draws = round(share * all_draws)
        new: list[Continuation] = []
        for new in generate(core, prompt, after, drawing, draws, random, "turn", openers):
            if eager and not opening:
                opening = commonprefix([row.text for row in new]).strip()  # noqa: RUF071
                yield Text(opening)
            else:
                yield Text("")
            if sum(1 for row in new if row.finished) >= ENOUGH_FINISHED * draws:
                break
        rows += new
    drawn = {_trim(row, sampling, core.record): row for row in rows if row.finished}
    flaws = {text: _flaws(text, row, avoid) for text, row in drawn.items()}
    texts = [text for text in drawn if flaws[text] == min(flaws.values())]
    best = texts[int(fit(core, cue, texts).argmax())] if len(texts) > 1 else texts[0]
    row = drawn[best]
    yield Text(best.removeprefix(opening))
    return Reply(best, sum(own.tokens for own in rows), row.ended, row.tokens, row.chopped)


def fit(core: Core, cue: Cue, replies: Sequence[str]) -> np.ndarray:
    """How well each reply fits. Over the root of its length, neither short nor long ones win."""
    prompt, texts = core.prepare(cue.prompt), list(map(core.prepare, replies))
    here = sum(
        share * text_log_probabilities(core, prompt, after, texts) for after, share in cue.contexts
    )
    anywhere = text_log_probabilities(core, core.prepare(cue.blank_prompt), None, texts)
    scores = (here - BLANDNESS_WEIGHT * anywhere) / np.sqrt([max(1, len(text)) for text in texts])
    lines = [clean(text[-SENSED_CHARACTERS:]) for text in (cue.line, *replies)]
    is_small_talk = core.record.dialogue == "chat" and not core.record.answers
    return scores + _accord(lines) if is_small_talk and is_english("\n".join(lines)) else scores


def _accord(lines: list[str]) -> np.ndarray:
    """How well each line but the first keeps to the subject and the mood of the first."""
    meanings, gloom, cheer = senses_of(lines)
    clash = gloom[0] * cheer[1:] + cheer[0] * gloom[1:]
    return SUBJECT_WEIGHT * (meanings[1:] @ meanings[0]) - MOOD_WEIGHT * clash


def for_drawing(core: Core, sampling: Sampling) -> Sampling:
    """A turn is short, unless the user has set its length."""
    record, ending, length = core.record, sampling.ending(), sampling.length
    assert record.dialogue
    if record.answers and length == DEFAULT_LENGTH:
        length = ending.min_length + ANSWER_CHARACTERS
    elif length == DEFAULT_LENGTH:
        length = min(ending.length, ending.min_length + TURN_CHARACTERS * (ending.sentences or 1))
    stop = [AFTER_TURN[record.dialogue]]
    if record.multiline:
        stop = [f"\n{name}:" for name in record.speakers[:WATCHED_SPEAKERS]]
    changes = {"length": length, "min_length": max(1, ending.min_length), "sentences": None}
    if record.dialogue == "chat" and sampling.temperature is None and not sampling.sampler:
        changes["temperature"] = ANSWER_TEMPERATURE if record.answers else CHAT_TEMPERATURE
    return sampling.model_copy(update={**changes, "stop": [*sampling.stop, *stop]})


def _trim(row: Continuation, sampling: Sampling, record: Record) -> str:
    """One turn, of whole sentences where the limit cut it off, and no more than were asked for."""
    text = row.text.strip()
    # A line of an answer may well begin like "Step 2: ".
    if record.multiline and not record.answers and (other := TURN["chat"].search(text, 1)):
        text = text[: other.start()].rstrip()
    ends = sentence_ends(text + " ")
    long_enough = [
        end for end in ends[(sampling.sentences or 1) - 1 :] if end >= (sampling.min_length or 0)
    ]
    if sampling.sentences and long_enough:
        return text[: long_enough[0]]
    return text[: long_enough[-1]] if row.chopped and long_enough else text


def _flaws(text: str, row: Continuation, avoid: Sequence[str]) -> tuple[bool, ...]:
    """The gravest first, so that the least of these tuples marks the replies to choose among."""
    pairs = _word_pairs(text)
    copied = max((len(pairs & _word_pairs(other)) for other in avoid), default=0)
    is_unfinished = row.chopped and len(text) not in sentence_ends(text + " ")
    is_copy = copied >= MOST_COPIED * len(pairs)
    is_empty = not SAYS_SOMETHING.search(text) or PLACEHOLDER.search(text) is not None
    return not re.search(WORD, text), is_copy, is_unfinished, is_empty


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(["", *re.findall(WORD, text.casefold()), ""]))
