"""Prepares a classifier, and fits its parts in turn."""

import math
import time
from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np
import torch

from ....plugins import Document, Event, UserError
from ....plugins.events import Job
from ...corpus.labels import label_key, labelled, match_labels
from ...corpus.tokens import TokenFile
from ...models.file import count_parameters
from ...models.record import Record
from ...models.scripts import script_shares
from ...models.shapes import weight_shapes
from ...models.vocabulary import Vocabulary
from ...networks.classifier import ClassifierNetwork
from ...system.limits import LABELS, check_memory
from ..settings import TrainSettings
from ..setup import Materials, Setup
from ..stage import Measure, Stage
from ..tokenizing import Tokenized, tokenize
from .calibration import fit_mix
from .evidence import Evidence
from .examples import HELD_OUT, Examples, assign_folds, read_labels
from .plan import PRETRAINED_VECTORS, ClassifyPlan, pick_plan, pick_tokenizer
from .stages import NgramStage, RecurrentStage, log_prior, measure, predict
from .vectors import fit_table, read_vectors

HOLDOUT_FROM_ROWS = 100
MOST_HELD_OUT = 5_000
NGRAM_SHARE = 0.25


class ClassifierSetup(Setup):
    def __init__(
        self,
        materials: Materials,
        tokenized: Tokenized,
        scripts: dict[str, float],
        vectors: dict[str, np.ndarray],
    ) -> None:
        self.materials, self.tokens = materials, tokenized.tokens
        vocabulary = tokenized.vocabulary
        labels, self.all = _examples(materials, tokenized.tokens)
        self.train = self.all[self.all.folds != HELD_OUT]
        self.valid = self._validation(tokenized.valid, labels)
        if materials.saved_plan:
            plan = ClassifyPlan(**materials.saved_plan)
        else:
            vector_size = len(next(iter(vectors.values()))) if vectors else None
            plan = pick_plan(materials, self.train, len(labels), len(vocabulary), vector_size)
        if not plan.embedding_size:
            raise UserError("A classifier needs embeddings: give --embedding-size above 0.")
        self.plan = self.classify_plan = plan
        usual = [script for script, share in scripts.items() if share >= 0.05]
        shape = plan.architecture
        if materials.base:
            shape = shape.model_copy(
                update={"nonlinearity": materials.base.record.architecture.nonlinearity}
            )
        self.record = Record(
            task="classify",
            architecture=shape,
            tokenizer=tokenized.tokenizer,
            vocabulary=vocabulary.tokens,
            special=vocabulary.special,
            labels=labels,
            classification=plan.classification(usual, len(vocabulary)),
        )
        counts = np.bincount(self.all.labels)
        shown = ", ".join(f"{n:,} {label}" for label, n in zip(labels[:6], counts, strict=False))
        self.description = (
            f"{len(self.all):,} texts ({shown}{', ...' * (len(labels) > 6)}); "
            f"{f'{len(self.valid):,}' if self.valid else 'none'} to validate on"
        )
        self.network = self.model = self._network(vectors).to(materials.machine.device)

    @staticmethod
    def select(
        found: Iterable[Document | Event], settings: TrainSettings
    ) -> Iterator[Document | Event]:
        limit = settings.first_characters
        for piece in labelled(found):
            if not (limit and isinstance(piece, Document)):
                yield piece
            elif not piece.continues:
                yield Document(piece.text[:limit], piece.label)

    @classmethod
    def prepare(cls, materials: Materials) -> Job[Self]:
        corpus, source = materials.corpus, materials.settings.embeddings
        if source and materials.base:
            raise UserError("--from brings its own embeddings. Leave out --embeddings.")
        scripts = script_shares("".join(corpus.sample(1_000_000)))
        vectors: dict[str, np.ndarray] = {}

        def words_of_vectors(vocabulary: Vocabulary) -> list[str]:
            if source:
                room = materials.settings.embedded or PRETRAINED_VECTORS
                vectors.update(read_vectors(source, vocabulary, room))
            return [word for word in vectors if word not in vocabulary.index]

        picked = pick_tokenizer(scripts, corpus.characters < 500_000)
        tokenized = yield from tokenize(materials, picked, words_of_vectors)
        return cls(materials, tokenized, scripts, vectors)

    def stages(self) -> Iterator[Stage]:
        """A stack's n-gram model is fitted twice: to weigh it, then on the held-out rows too."""
        materials, model, record = self.materials, self.model, self.record
        seed = materials.seed
        plan, machine, ngram = self.classify_plan, materials.machine, model.ngram
        evidence = Evidence(record, self.all, machine.device) if ngram else None
        recurrent = RecurrentStage(
            model, record, self.train, self.valid, seed, plan, evidence, machine
        )
        if ngram is None or evidence is None:
            yield recurrent
            return

        def before_first() -> None:
            ngram.ratios.copy_(evidence.ratios(with_held_out=False))

        def before_refit() -> None:
            self._calibrate()
            ngram.ratios.copy_(evidence.ratios(with_held_out=True))

        started = time.perf_counter()
        yield NgramStage(ngram, record, self.train, self.valid, seed, NGRAM_SHARE, before_first)
        refits = len(self.train) < len(self.all)
        # A resumed run has skipped the first fit, and can only guess how long one takes.
        took = time.perf_counter() - started
        took = took if took > 0.01 else 0.05 * (materials.settings.seconds or 0)
        recurrent.reserve = 1.3 * took * refits
        yield recurrent
        if refits:
            yield NgramStage(ngram, record, self.all, None, seed, 1, before_refit)

    def finish(self, best: Measure | None) -> Measure | None:
        if math.isnan(self.model.held_out[0]):
            self._calibrate()
        return Measure(*self.model.held_out.tolist()) if self.valid else None

    def _calibrate(self) -> None:
        model, record = self.model.eval(), self.record
        prior = log_prior(self.train, record)
        mix, bias = model.mix.cpu(), torch.zeros_like(prior)
        if self.valid:
            with self.materials.machine.autocast():
                own, labels = predict(self.valid, record, lambda _, x: model.recurrent_logits(x))
            ngrams = torch.zeros_like(own)
            if ngram := model.ngram:
                ngrams = predict(self.valid, record, lambda _, x: ngram(x))[0] + prior
            parts = torch.stack([own, ngrams], dim=2)
            mix, bias = fit_mix(parts, labels, mix)
            result = measure(parts @ mix + bias, labels)
            model.held_out.copy_(torch.tensor([result.loss, result.accuracy]))
        model.mix.copy_(mix)
        model.mix_bias.copy_(bias + mix[1] * prior)
        model.train()

    def _validation(self, tokens: TokenFile | None, labels: list[str]) -> Examples | None:
        if tokens is None or self.materials.valid is None:
            return self.all[self.all.folds == HELD_OUT] or None
        names, places, _ = read_labels(self.materials.valid)
        matched = match_labels(names, labels)
        own = np.array([matched[name] for name in names])[places]
        examples = Examples(tokens, np.arange(len(own)), own, np.full(len(own), HELD_OUT))
        return examples[np.arange(0, len(own), 1 + len(own) // (2 * MOST_HELD_OUT))]

    def _network(self, vectors: dict[str, np.ndarray]) -> ClassifierNetwork:
        plan, record, base = self.classify_plan, self.record, self.materials.base
        check_memory(
            60 * count_parameters(weight_shapes(record)), "This training", "Lower --hidden."
        )
        network = ClassifierNetwork(record, plan.drops)
        table, embedded = network.embedding.weight, record.classifier.embedded
        if base:
            weights = {
                n: w
                for n, w in base.weights().items()
                if n in weight_shapes(record) and "head" not in n
            }
            network.load(weights | {"embedding.weight": weights["embedding.weight"][:embedded]})
        elif vectors:
            table.data[:embedded] = fit_table(vectors, record.vocabulary[:embedded], table.shape[1])
        table.requires_grad_(not plan.freeze)
        return network


def _examples(materials: Materials, tokens: TokenFile) -> tuple[list[str], Examples]:
    names, places, originals = read_labels(materials.corpus)
    if len(names) < 2:
        raise UserError(f"Every text has the label {names[0]}. A classifier needs two or more.")
    if len(names) > LABELS:
        raise UserError(
            f"There are {len(names):,} different labels; the limit is {LABELS:,}. "
            "Name the right column with --label-column."
        )
    labels = sorted(names, key=label_key)
    own = np.array([labels.index(name) for name in names])[places]
    holdout = materials.settings.holdout
    if holdout is None:
        holds = len(own) >= HOLDOUT_FROM_ROWS and materials.valid is None
        holdout = min(0.1, MOST_HELD_OUT / len(own)) * holds
    return labels, Examples(tokens, np.arange(len(own)), own, assign_folds(own, originals, holdout))
