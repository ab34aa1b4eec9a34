"""Prepares a language model's tokens, plan and network."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import torch

from ....plugins import UserError
from ....plugins.events import Job
from ...corpus.tokens import TokenFile
from ...language.dialogue import detect_dialogue
from ...models.file import count_parameters
from ...models.record import Record
from ...models.shapes import weight_shapes
from ...networks.language import LanguageNetwork
from ...system.limits import check_memory
from ..setup import Materials, Setup
from ..stage import Stage
from ..tokenizing import Tokenized, tokenize
from .batches import Batches, Spans, cut_spans, document_spans, hold_out, size_of
from .plan import LanguagePlan, pick_plan, pick_tokenizer
from .stage import LanguageStage

HOLDOUT_FROM_TOKENS = 3_000
MOST_HELD_OUT = 16_000
MOST_VALIDATED = 200_000
VALIDATED_PER_SECOND = 2_000


class LanguageSetup(Setup):
    def __init__(self, materials: Materials, tokenized: Tokenized) -> None:
        vocabulary, tokenizer, tokens, valid = tokenized
        self.materials, self.tokens = materials, tokens
        settings, corpus = materials.settings, materials.corpus
        ends = corpus.documents > 1
        self.spans = document_spans(tokens, ends)
        self.held_out = self._hold_out(valid, ends)
        held = size_of(self.held_out[1]) if self.held_out else 0
        if materials.saved_plan:
            plan = LanguagePlan(**materials.saved_plan)
        else:
            plan = pick_plan(settings, self.spans, held, len(vocabulary), materials.machine)
        if plan.tied and not plan.embedding_size:
            raise UserError("One-hot input has no embeddings to tie. Leave out --tied.")
        self.plan = self.language_plan = plan
        shape = materials.base.record.architecture if materials.base else plan.architecture
        self.record = Record(
            task="lm",
            architecture=shape,
            tokenizer=tokenizer,
            vocabulary=vocabulary.tokens,
            special=vocabulary.special,
            ends=ends,
            dialogue=detect_dialogue(corpus.sample(100_000)),
        )
        self.description = (
            f"{corpus.characters:,} characters in {corpus.documents:,} document{'s' * ends}; "
            f"{size_of(self.spans):,} tokens to learn from, {held or 'none':{',' * bool(held)}} "
            "to validate on"
        )
        self.network = self.language = self._network().to(materials.machine.device)

    @classmethod
    def prepare(cls, materials: Materials) -> Job[Self]:
        corpus = materials.corpus
        picked = pick_tokenizer(corpus.characters, corpus.documents)
        return cls(materials, (yield from tokenize(materials, picked)))

    def stages(self) -> Iterator[Stage]:
        plan, machine = self.language_plan, self.materials.machine
        batches = Batches(
            self.tokens, self.spans, plan.cut, self.materials.seed, machine.rank, machine.ranks
        )
        prompt = self.materials.settings.preview or ""
        yield LanguageStage(self.language, self.record, plan, batches, self.held_out, prompt)

    def _hold_out(self, valid: TokenFile | None, ends: bool) -> tuple[TokenFile, Spans] | None:
        settings, total = self.materials.settings, size_of(self.spans)
        if not total:
            raise UserError("The tokenizer kept nothing of this text. Try --tokenizer char.")
        if valid is not None:
            spans = document_spans(valid, ends)
            most = min(MOST_VALIDATED, VALIDATED_PER_SECOND * (settings.seconds or MOST_VALIDATED))
            if size_of(spans) > most:
                spans = hold_out(spans, int(most), 1024)[1]
            return (valid, spans) if len(spans) else None
        if settings.holdout is not None:
            wanted = int(settings.holdout * total)
        elif total >= HOLDOUT_FROM_TOKENS:
            wanted = min(total // 20, MOST_HELD_OUT, int(600 * (settings.seconds or 60)) + 3000)
        else:
            wanted = 0
        block = int(np.clip(wanted // 16, 64, 512))
        if not wanted or len(cut_spans(self.spans, block)) < 2:
            return None
        self.spans, held = hold_out(self.spans, wanted, block)
        return self.tokens, held

    def _network(self) -> LanguageNetwork:
        plan, size, base = self.language_plan, len(self.record.vocabulary), self.materials.base
        per_token = 12 * plan.hidden * plan.layers + 3 * (size if plan.softmax == "full" else 3000)
        steps = min(plan.window, int((self.spans[:, 1] - self.spans[:, 0]).max()))
        floats = (
            10 * count_parameters(weight_shapes(self.record)) + per_token * steps * plan.batch_size
        )
        check_memory(4 * floats, "This training", "Lower --hidden, --layers or --batch-size.")
        network = LanguageNetwork(self.record.architecture, size, plan.drops)
        frequency = torch.from_numpy(self.tokens.counts + 0.1)
        network.output_bias.data = (frequency / frequency.sum()).log().float()
        if base:
            network.grow_from(base.weights(), len(base.record.vocabulary))
        return network
