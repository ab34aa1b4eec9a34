"""A language model, as commands and Python programs use it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from ...plugins import Event, Notice, ReadOptions, Text, UserError
from ...plugins.events import Job
from ...plugins.sampling import Sampling
from ..corpus.in_memory import Data, as_locations
from ..corpus.reader import Corpus, Reader, whole_documents
from ..inside.neighbours import Neighbour, neighbours
from ..inside.reading import trace_text
from ..inside.trace import Trace
from ..models.record import Record
from ..runtimes.protocol import Runtime
from ..system.jobs import finish
from .continuation import Continuation
from .core import Bookmark, Core
from .evaluation import Evaluation, evaluate
from .generation import generate
from .habits import Habits
from .influence import Dependence, dependence
from .originality import TrainingText
from .prediction import Predictor
from .questions import Questions
from .rules import Manner
from .scoring import Score, next_tokens, score
from .search import Prediction
from .speakers import Speakers

SAMPLES_PER_BATCH = 256
TRIES_PER_SAMPLE = 50
# With this much room, an item of a list always fits.
LONGEST_ITEM = 200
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
    chopped: bool = False
    """Whether the limit on its length ended it."""

    @classmethod
    def of(cls, prompt: str, row: Continuation) -> Sample:
        return cls(prompt, row.text, row.tokens, row.ended, row.chopped)


class LanguageModel:
    """`after`, wherever it appears, is a bookmark from `remember` of text before the prompt."""

    def __init__(self, path: Path, record: Record, runtime: Runtime) -> None:
        self.path = path
        self.name = path.stem
        self.record = record
        self.backend = runtime.backend
        self.core = Core(record, runtime)
        self.habits = Habits(self.core)
        self.speakers = Speakers(self.core) if record.dialogue else None
        self.questions = Questions(self.core, f"{record.speakers[0]}: ") if record.answers else None
        self._predictor = Predictor(self.core)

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
        manner: Manner = "free",
    ) -> Iterator[Text | Sample]:
        """For each sample in turn: its text in pieces as it is made, then the whole.

        A model of a list gives whole items only, and so may give fewer than `n`.
        """
        sampling = sampling or Sampling()
        prepared = self.core.prepare(prompt)
        if not prepared and after is None:
            after = self.core.read(self.core.opening)
        random = np.random.default_rng(sampling.seed)

        def batch(size: int) -> Iterator[list[Continuation]]:
            return generate(self.core, prepared, after, sampling, size, random.spawn(1)[0], manner)

        may_chop_items = self.record.ends and sampling.ending().length < LONGEST_ITEM
        if may_chop_items and sampling.whole_words is not False:
            for row in self._whole_items(batch, sampling, n):
                yield Text(row.text)
                yield Sample.of(prompt, row)
            return
        for done in range(0, n, SAMPLES_PER_BATCH):
            shown = 0
            for rows in batch(min(SAMPLES_PER_BATCH, n - done)):
                for row in rows[shown:]:
                    yield Text(row.take())
                    if not row.finished:
                        break
                    yield Sample.of(prompt, row)
                    shown += 1

    def _whole_items(
        self, batch: Callable[[int], Iterator[list[Continuation]]], sampling: Sampling, n: int
    ) -> Iterator[Continuation]:
        """Where the length chops an item of a list, another is drawn in its place."""
        found = tried = 0
        while found < n and tried < most_tries(n):
            wanted = n - found if found == tried else SAMPLES_PER_BATCH
            *_, rows = batch(min(wanted, SAMPLES_PER_BATCH))
            whole = [row for row in rows if not (row.chopped and self.habits.writes_list)]
            yield from whole[: n - found]
            found, tried = found + len(whole), tried + len(rows)
        if not found:
            raise UserError(f"No whole item fits in {sampling.length} characters. Raise --length.")

    def novel(
        self, prompt: str = "", sampling: Sampling | None = None, n: int = 1
    ) -> Iterator[Text | Sample | Notice]:
        """Like `stream`, but without repeats or documents of the training text."""
        known, seen, found = TrainingText.of(self.core), set(), 0
        if known is None:
            yield Notice(
                "The training text is no longer in the cache, so only repeats are left out."
            )
        for event in self.stream(prompt, sampling, most_tries(n)):
            if not isinstance(event, Sample) or (whole := (prompt + event.text).strip()) in seen:
                continue
            seen.add(whole)
            if not (known and known.has_document(whole)):
                yield from (Text(event.text), event)
                if (found := found + 1) == n:
                    return
        yield Notice(f"Only {found} of {n} were new. A higher --temperature gives more.")

    def next(
        self,
        prompt: str,
        k: int = 10,
        *,
        tokens: bool = False,
        memory: bool = True,
        after: Bookmark | None = None,
        so_far: str | None = None,
    ) -> list[Prediction]:
        """The `k` likeliest whole words to append, or the network's own raw tokens.

        With `memory`, words also gain from the text `so_far`. By default that is the prompt.
        """
        if not 1 <= k <= MOST_PREDICTIONS:
            raise UserError(f"-k should be from 1 to {MOST_PREDICTIONS}, not {k}.")
        if tokens:
            return next_tokens(self.core, self.remember(prompt, after), k)
        prepared = self.core.prepare(prompt)
        remembered = prepared if so_far is None else self.core.prepare(so_far)
        return self._predictor.words(prepared, after, k, remembered if memory else "")

    def score(self, text: str, *, alternatives: int = 0, after: Bookmark | None = None) -> Score:
        """The probability of `text` and of each of its tokens."""
        return score(self.core, text, after, alternatives)

    def evaluate(
        self,
        corpus: Data,
        options: ReadOptions | None = None,
        window: int | None = None,
        *,
        memory: bool = False,
        typing: bool = False,
    ) -> Evaluation:
        """The loss on `corpus`, with the state reset every `window` tokens if that is given.

        `memory` lets each document's text so far help, and `typing` also measures the next words.
        """
        with as_locations(corpus) as places:
            return finish(self.evaluating(places, options, window, memory=memory, typing=typing))

    def evaluating(
        self,
        corpus: Corpus,
        options: ReadOptions | None = None,
        window: int | None = None,
        *,
        memory: bool = False,
        typing: bool = False,
    ) -> Job[Evaluation]:
        if window is not None and window < 1:
            raise UserError(f"--window should be at least 1, not {window}.")
        documents = whole_documents(Reader(corpus, options, "test"))
        return evaluate(self.core, documents, window, memory, typing)

    def inside(self, text: str) -> Trace:
        """Every unit's states and gates after each token of `text`."""
        return trace_text(self.path, self.record, self.core.vocabulary, text)

    def similar(self, word: str, k: int = 10) -> list[Neighbour]:
        """The `k` words with the nearest embeddings."""
        return neighbours(self.path, self.record, self.core.vocabulary, word, k)

    def depends_on(self, text: str) -> Dependence | None:
        """The likeliest next token, and what each of the last words does for it."""
        return dependence(self.core, self.core.prepare(text))

    def remember(self, text: str, after: Bookmark | None = None) -> Bookmark:
        """The model's state after `text`, to go on from any number of times."""
        return self.core.read(self.core.prepare(text), after)

    def notices(self, text: str) -> list[Notice]:
        """About characters or words of `text` that the model has never seen."""
        return self.core.notices(self.core.prepare(text))


def most_tries(n: int) -> int:
    """How many samples are drawn at most, to find `n` of a certain kind."""
    return TRIES_PER_SAMPLE * n + SAMPLES_PER_BATCH
