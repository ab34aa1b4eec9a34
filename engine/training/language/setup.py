"""Prepares a language model's tokens, plan and network."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

import numpy as np
import torch

from ....plugins import UserError
from ....plugins.events import Job
from ...models.file import as_saved, count_parameters
from ...models.record import Record, Training
from ...models.shapes import weight_shapes
from ...networks.language import LanguageNetwork
from ...system.limits import check_memory
from ..setup import Materials, Setup
from ..stage import Measure, Stage
from ..tokenizing import Tokenized, tokenize
from ..vectors import fit_table, read_vectors
from . import answering
from .batches import Batches, Spans, pack, size_of
from .plan import LanguagePlan, pick_plan
from .rules import pick_tokenizer
from .sizing import TOKENS_SCORED
from .speakers import find_talk
from .split import split_corpus
from .stage import LanguageStage
from .tuning import bias_towards, pick_validated

# Weights, gradients, the optimisers' moments, the running average and the best copy.
COPIES_OF_WEIGHTS = 10
# What a step keeps of each unit and each scored token, for the backward pass.
FLOATS_PER_UNIT, FLOATS_PER_SCORE = 12, 3
# Added to each token's count, so that none starts out impossible.
UNSEEN_COUNT = 0.1
# Of borrowed embeddings: a little more than random ones have, so that they count from the start.
BORROWED_SPREAD = 0.15
# What a new line or sentence follows, the best first, and how often it takes to learn that.
LINE_OPENERS, LEAST_OPENINGS = ("\n", ". ", " "), 10
# Fewer than this teach a tuned network too little of how they begin.
FEW_DOCUMENTS = 500
# The output bias of a token that is only ever read.
NEVER_WRITTEN = -20.0


class LanguageSetup(Setup):
    def __init__(self, materials: Materials, tokenized: Tokenized) -> None:
        vocabulary, tokenizer, tokens, valid = tokenized
        self.materials, self.tokens, self.vocabulary = materials, tokens, vocabulary
        settings, corpus = materials.settings, materials.corpus
        ends = corpus.documents > 1
        talk, saved = find_talk(corpus, settings.dialogue), materials.saved_plan
        recites = saved.get("recites", False) if saved else talk.answers and not settings.preset
        if recites and settings.holdout is None:
            settings = settings.model_copy(update={"holdout": 0})
        self.spans, self.held_out = split_corpus(tokens, valid, vocabulary.special, ends, settings)
        held = size_of(self.held_out.spans) if self.held_out else 0
        if saved:
            plan = LanguagePlan(**saved)
        else:
            plan = pick_plan(
                settings, self.spans, held, len(vocabulary), materials.machine, recites
            )
        if not plan.embedding_size and (plan.tied or settings.embeddings):
            needless = "--tied" if plan.tied else "--embeddings"
            raise UserError(f"One-hot input has no embeddings. Leave out {needless}.")
        self.plan = self.language_plan = plan
        source = materials.source
        self.record = Record(
            task="lm",
            architecture=source.architecture if source else plan.architecture,
            tokenizer=tokenizer,
            vocabulary=vocabulary.tokens,
            special=vocabulary.special,
            ends=ends,
            training=Training(base=settings.from_ and Path(settings.from_).stem),
            **talk._asdict(),
        )
        documents = f"{corpus.documents:,} documents" if ends else "1 document"
        validated = f"{held:,}" if held else "none"
        self.description = (
            f"{corpus.characters:,} characters in {documents}; "
            f"{size_of(self.spans):,} tokens to learn from, {validated} to validate on"
        )
        self.network = self.language = self._network().to(materials.machine.device)

    @classmethod
    def prepare(cls, materials: Materials) -> Job[Self]:
        corpus = materials.corpus
        picked = pick_tokenizer(corpus.characters, corpus.documents)
        if answering.is_small_table(corpus, materials.settings):
            picked = answering.TOKENIZER
        return cls(materials, (yield from tokenize(materials, picked)))

    def stages(self) -> Iterator[Stage]:
        plan, machine = self.language_plan, self.materials.machine
        weigh = None if self.materials.document_weights is None else self._weigh
        spans = pack(self.spans, plan.window, weigh) if plan.packs else self.spans
        batches = Batches(
            self.tokens, spans, plan.cut, self.materials.seed, machine.rank, machine.ranks, weigh
        )
        prompt = self.materials.settings.preview or ""
        held_out, seconds = self.held_out, self.materials.settings.seconds
        if held_out and seconds and plan.tunes:
            held_out = held_out._replace(spans=pick_validated(held_out.spans, seconds))
        self.stage = LanguageStage(self.language, self.record, plan, batches, held_out, prompt)
        if self._measures_again:
            self.stage.closing_checks += 1
        yield self.stage

    def finish(self, best: Measure | None) -> Measure | None:
        if self.held_out and not self.record.ends:
            self._start_like_a_line()
        if not self._measures_again:
            return best
        half, int8 = self.materials.settings.half, self.materials.settings.int8
        self.network.load(as_saved(self.record, self.network.weights(), half, int8))
        with self.materials.machine.autocast():
            return self.stage.validate() if self.stage.validates else None

    @property
    def _measures_again(self) -> bool:
        """Weights lose precision in a smaller file, and `--valid` reads the start token."""
        settings = self.materials.settings
        return settings.half or settings.int8 or bool(settings.valid and not self.record.ends)

    def _start_like_a_line(self) -> None:
        """One long document has one start, too few to learn from: samples would begin in mid-word.

        So the start token takes the embedding of a line break, or of the nearest thing to one.
        """
        index, embedding = self.vocabulary.index, self.language.embedding
        openers = [index[text] for text in LINE_OPENERS if text in index]
        learned = [id for id in openers if self.tokens.counts[id] >= LEAST_OPENINGS]
        if learned and embedding is not None:
            embedding.weight.data[self.vocabulary.special.start] = embedding.weight.data[learned[0]]

    def _weigh(self, spans: Spans) -> np.ndarray:
        assert self.materials.document_weights is not None
        documents = np.searchsorted(self.tokens.bounds, spans[:, 0], side="right") - 1
        return self.materials.document_weights[documents]

    def _network(self) -> LanguageNetwork:
        plan, base = self.language_plan, self.materials.base
        self._check_memory()
        network = LanguageNetwork(self.record.architecture, len(self.vocabulary), plan.drops)
        # It starts out knowing how common each token is.
        frequency = torch.from_numpy(self.tokens.counts + UNSEEN_COUNT)
        network.output_bias.data = (frequency / frequency.sum()).log().float()
        source = self.materials.settings.embeddings
        if self.materials.saved_plan:
            return network  # The checkpoint has the weights.
        if base:
            network.grow_from(base.weights(), len(base.record.vocabulary))
            if plan.tunes:
                network.output_bias.data = bias_towards(self._counts(), network.output_bias.data)
                self._forget_beginnings(network)
        elif source and network.embedding is not None:
            vectors = read_vectors(source, self.vocabulary, room=len(self.vocabulary))
            table = fit_table(vectors, self.vocabulary.tokens, plan.embedding_size)
            network.embedding.weight.data = table * (BORROWED_SPREAD / table.std())
        return network

    def _forget_beginnings(self, network: LanguageNetwork) -> None:
        """A few documents cannot undo how the base's began, as its dialogues did with "A:".

        So the start token begins as a line break, which says nothing of the kind of text.
        """
        start, line_break = self.vocabulary.special.start, self.vocabulary.index.get("\n")
        if self.tokens.documents < FEW_DOCUMENTS and network.embedding and line_break is not None:
            network.embedding.weight.data[start] = network.embedding.weight.data[line_break]
            network.output_bias.data[start] = NEVER_WRITTEN

    def _counts(self) -> np.ndarray:
        """Of the tokens that it trains on. The held-out ones must not flatter its validation."""
        counts = self.tokens.counts.copy()
        if self.held_out and self.held_out.tokens is self.tokens:
            targets = np.concatenate([np.arange(*span) + 1 for span in self.held_out.spans])
            counts -= np.bincount(self.tokens.take(targets), minlength=len(counts))
        return counts.clip(min=0)

    def _check_memory(self) -> None:
        plan = self.language_plan
        scored = len(self.vocabulary) if plan.softmax == "full" else 2 * TOKENS_SCORED
        per_token = FLOATS_PER_UNIT * plan.hidden * plan.layers + FLOATS_PER_SCORE * scored
        steps = min(plan.window, int((self.spans[:, 1] - self.spans[:, 0]).max()))
        floats = COPIES_OF_WEIGHTS * count_parameters(weight_shapes(self.record))
        floats += int(per_token * steps * plan.batch_size)
        check_memory(4 * floats, "This training", "Lower --hidden, --layers or --batch-size.")
