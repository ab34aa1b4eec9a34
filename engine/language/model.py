"""A language model, as commands and Python programs use it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from ...plugins import Event, Notice, ReadOptions, Text, UserError
from ...plugins.events import Job
from ..corpus.reader import Corpus, Reader, whole_documents
from ..models.record import Record
from ..runtimes.protocol import Runtime
from ..system.jobs import finish
from .core import Bookmark, Core
from .evaluation import Evaluation, evaluate
from .generation import generate
from .originality import TrainingText
from .sampling import Sampling
from .scoring import Score, next_tokens, score
from .search import Prediction, next_words

SAMPLES_PER_BATCH = 256
TRIES_PER_NOVEL = 50
MOST_PREDICTIONS = 1000


@dataclass(frozen=True)
class Sample(Event):
    visible: ClassVar[bool] = False
    prompt: str
    text: str
    """The continuation alone."""
    tokens: int
    ended: bool
    """Whether the model itself ended the document."""


class LanguageModel:
    """`after`, wherever it appears, is a bookmark from `remember` of text before the prompt."""

    def __init__(self, path: Path, record: Record, runtime: Runtime) -> None:
        self.path = path
        self.name = path.stem
        self.record = record
        self.backend = runtime.backend
        self.core = Core(record, runtime)

    def sample(self, prompt: str = "", sampling: Sampling | None = None) -> str:
        """The continuation of `prompt`."""
        return self.samples(prompt, sampling, 1)[0]

    def samples(self, prompt: str = "", sampling: Sampling | None = None, n: int = 1) -> list[str]:
        """`n` continuations, made together."""
        return [e.text for e in self.stream(prompt, sampling, n) if isinstance(e, Sample)]

    def stream(
        self,
        prompt: str = "",
        sampling: Sampling | None = None,
        n: int = 1,
        after: Bookmark | None = None,
    ) -> Iterator[Text | Sample]:
        """For each sample in turn: its text in pieces as it is made, then the whole."""
        sampling = sampling or Sampling()
        prepared = self.core.prepare(prompt)
        random = np.random.default_rng(sampling.seed)
        for done in range(0, n, SAMPLES_PER_BATCH):
            batch = min(SAMPLES_PER_BATCH, n - done)
            shown = 0
            for rows in generate(self.core, prepared, after, sampling, batch, random.spawn(1)[0]):
                for row in rows[shown:]:
                    yield Text(row.take())
                    if row.room:
                        break
                    yield Sample(prompt, row.text, row.tokens, row.ended)
                    shown += 1

    def novel(
        self, prompt: str = "", sampling: Sampling | None = None, n: int = 1
    ) -> Iterator[Text | Sample | Notice]:
        """Like `stream`, but without repeats or documents of the training text."""
        known, seen, found = TrainingText.of(self.core), set(), 0
        if known is None:
            yield Notice(
                "The training text is no longer in the cache, so only repeats are left out."
            )
        for event in self.stream(prompt, sampling, TRIES_PER_NOVEL * n + SAMPLES_PER_BATCH):
            if not isinstance(event, Sample) or (whole := (prompt + event.text).strip()) in seen:
                continue
            seen.add(whole)
            if not (known and known.has_document(whole)):
                yield from (Text(event.text), event)
                if (found := found + 1) == n:
                    return
        yield Notice(f"Only {found} of {n} were new. A higher --temperature gives more.")

    def next(
        self, prompt: str, k: int = 10, *, tokens: bool = False, after: Bookmark | None = None
    ) -> list[Prediction]:
        """The `k` likeliest whole words to append, or raw tokens."""
        if not 1 <= k <= MOST_PREDICTIONS:
            raise UserError(f"-k should be from 1 to {MOST_PREDICTIONS}, not {k}.")
        if tokens:
            return next_tokens(self.core, self.remember(prompt, after), k)
        return next_words(self.core, self.core.prepare(prompt), after, k)

    def score(self, text: str, *, alternatives: int = 0, after: Bookmark | None = None) -> Score:
        """The probability of `text` and of each of its tokens."""
        return score(self.core, self.core.prepare(text), after, alternatives)

    def evaluate(
        self, corpus: Corpus, options: ReadOptions | None = None, window: int | None = None
    ) -> Evaluation:
        """The loss on `corpus`, with the state reset every `window` tokens if that is given."""
        return finish(self.evaluating(corpus, options, window))

    def evaluating(
        self, corpus: Corpus, options: ReadOptions | None = None, window: int | None = None
    ) -> Job[Evaluation]:
        if window is not None and window < 1:
            raise UserError(f"--window should be at least 1, not {window}.")
        return evaluate(self.core, whole_documents(Reader(corpus, options, "test")), window)

    def remember(self, text: str, after: Bookmark | None = None) -> Bookmark:
        """The model's state after `text`, to go on from any number of times."""
        return self.core.read(self.core.prepare(text), after)

    def notices(self, text: str) -> list[Notice]:
        """About characters or words of `text` that the model has never seen."""
        return self.core.notices(self.core.prepare(text))
