"""A language model's parts, and reading text into it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...plugins import Decoder, Ids, Logits, Notice, softmax
from ...plugins.cleaning import clean
from ..models.record import Record
from ..models.vocabulary import Vocabulary
from ..runtimes.protocol import Runtime, State
from ..runtimes.replay import Replay
from ..system.limits import check_prompt
from .pieces import Pieces
from .spelling import Speller

LOGITS_PER_RUN = 1 << 21
STEPS_PER_RUN = 4096


@dataclass(frozen=True)
class Bookmark:
    """A model's place in a text: its last token, and the state from before that token."""

    state: State
    last: int
    last_text: str = ""
    """Empty at the start of a text."""


class Core:
    def __init__(self, record: Record, runtime: Runtime) -> None:
        self.record = record
        context = record.architecture.context
        self.runtime = Replay(runtime, context) if context else runtime
        self.vocabulary = Vocabulary.of(record)
        self.tokenizer = self.vocabulary.tokenizer
        self.speller = Speller(self.vocabulary)
        self._pieces: dict[bool, Pieces] = {}
        self._pieces_after: dict[str, Pieces] = {}

    @cached_property
    def beginning(self) -> Bookmark:
        """An imported model may have no start token; a line break is the nearest thing."""
        start = self.record.special.start
        first = self.vocabulary.index.get("\n", 0) if start is None else start
        return Bookmark(self.runtime.zero_state(1), first)

    @cached_property
    def opening(self) -> str:
        """What a sample with no prompt follows. One document cannot teach a tuned model how to
        begin, so from its very start it would begin as its base's dialogues did, with "A:"."""
        record = self.record
        is_untaught = record.training.base and not (record.ends or record.dialogue)
        return "\n" if is_untaught and "\n" in self.vocabulary.index else ""

    def prepare(self, text: str) -> str:
        check_prompt(text)
        return self.tokenizer.normalize(clean(text))

    def read(self, text: str, bookmark: Bookmark | None = None) -> Bookmark:
        """The bookmark after prepared `text`."""
        tokens = self.tokenizer.split(text)
        ids = self.vocabulary.ids_of(tokens)
        bookmark = bookmark or self.beginning
        return replace(self.read_ids(ids, bookmark), last_text=tokens[-1]) if len(ids) else bookmark

    def read_ids(self, ids: Ids, bookmark: Bookmark) -> Bookmark:
        """The bookmark after one or more tokens."""
        inputs = ids[:-1]
        if bookmark is not self.beginning or self.record.special.start is not None:
            inputs = np.concatenate([[bookmark.last], inputs])
        state = bookmark.state
        for _, after in self.run_in_chunks(inputs[:, None], state):
            state = after
        return Bookmark(state, int(ids[-1]), self.vocabulary.tokens[ids[-1]])

    def following(self, bookmark: Bookmark) -> np.ndarray:
        """The probability of each token at a bookmark."""
        logits, _ = self.runtime.run(np.array([[bookmark.last]]), bookmark.state)
        return softmax(logits[0, 0])

    def decoder_after(self, token: str) -> Decoder:
        """One that spaces its first token as it should be after `token`, if that is not empty."""
        decoder = self.tokenizer.decoder()
        if token:
            decoder.push(token)
            decoder.flush()
        return decoder

    def run_in_chunks(self, tokens: Ids, state: State) -> Iterator[tuple[Logits, State]]:
        """Runs any length of time in bounded memory."""
        per_step = tokens.shape[1] * len(self.vocabulary)
        steps = max(1, min(LOGITS_PER_RUN // per_step, STEPS_PER_RUN // tokens.shape[1]))
        for at in range(0, len(tokens), steps):
            logits, state = self.runtime.run(np.ascontiguousarray(tokens[at : at + steps]), state)
            yield logits, state

    def pieces_after(self, token: str) -> Pieces:
        """What each token adds to the text when it follows `token`."""
        if token not in self._pieces_after:
            join, before = self.tokenizer.join, [token] if token else []
            # Tokens that space a following word alike are taken to space everything alike.
            spaced = join([*before, "a"]) != join(before) + "a"
            if spaced not in self._pieces:
                self._pieces[spaced] = Pieces(self.vocabulary, ["a"] if spaced else [])
            self._pieces_after[token] = self._pieces[spaced]
        return self._pieces_after[token]

    def notices(self, text: str) -> list[Notice]:
        """About the parts of prepared `text` that the model has never seen."""
        unknown = list(dict.fromkeys(self.vocabulary.unknown(self.tokenizer.split(text))))
        if not unknown:
            return []
        shown = ", ".join(repr(token.strip(" ") or token) for token in unknown[:8])
        more = f" and {len(unknown) - 8:,} more" if len(unknown) > 8 else ""
        return [Notice(f"The model has never seen {shown}{more}.")]
