"""The rules that pick a classifier's settings. docs/sentiment.md gives their reasons."""

import math
from dataclasses import dataclass
from typing import Literal

from ...models.features import PREVIOUS_FACTOR
from ...models.record import GATES, Architecture, Classification
from ...models.scripts import UNSPACED
from ..setup import Materials, Plan
from .examples import Examples

MOST_SLOTS = 2_097_143
OWN_VECTORS = 1_500
PRETRAINED_VECTORS = 30_000
MOST_EPOCHS = 10
LEAST_STEPS = 300
WIDTHS = (16, 32, 48, 64, 96)
RATES = {"soap": 0.008, "adam": 0.003, "adamw": 0.01, "adamax": 0.005, "sgd": 0.5}


@dataclass(frozen=True)
class ClassifyPlan(Plan):
    classifier: Literal["stack", "recurrent", "mean"]
    ngrams: int
    pooling: Literal["max-mean", "last", "mean"]
    freeze: bool
    embedded: int
    buckets: int
    slots: int
    first_characters: int | None

    @property
    def architecture(self) -> Architecture:
        return Architecture.model_validate(
            vars(self) | {"layers": self.layers * (self.classifier != "mean")}
        )

    def classification(self, scripts: list[str], vocabulary: int) -> Classification:
        return Classification(
            embedded=min(self.embedded, vocabulary),
            buckets=self.buckets,
            pooling=self.pooling,
            dense=self.hidden * (self.classifier == "mean"),
            ngrams=self.ngrams * (self.classifier == "stack"),
            # With the hash's own factor as its size, an n-gram would forget its earlier tokens.
            slots=self.slots + (self.slots % PREVIOUS_FACTOR == 0),
            first_characters=self.first_characters,
            scripts=scripts,
        )


def pick_tokenizer(scripts: dict[str, float], tiny: bool) -> str:
    if sum(share for script, share in scripts.items() if script in UNSPACED) > 0.3:
        return "char:lowercase=true"
    return f"word:lowercase=true,marks=bare,max_size=100000,min_count={1 if tiny else 2}"


def pick_plan(
    materials: Materials, train: Examples, labels: int, vocabulary: int, vector_size: int | None
) -> ClassifyPlan:
    settings, base = materials.settings, materials.base
    kind, cell = settings.classifier or "stack", settings.cell or "lstm"
    tokens = int(train.lengths.sum())
    per_text = materials.corpus.characters / materials.corpus.documents
    by_character = per_text < 1.5 * tokens / len(train)
    pretrained = base is not None or vector_size is not None

    work = settings.seconds * materials.machine.speed(cell) if settings.seconds else math.inf
    passes = 12 if kind == "stack" else 4
    affordable = [w for w in WIDTHS if passes * tokens * GATES[cell] * w * (w + 32) <= work]
    fillable = 32 + tokens // 320_000 * 32
    hidden = 128 if kind == "mean" else min(max(affordable, default=WIDTHS[0]), fillable)
    embedding_size = 48 if by_character else 32
    if vector_size:
        embedding_size = min(vector_size, 128 if kind == "mean" else 64)
    by_rows = 2 ** round(math.log2(math.sqrt(len(train)) / 4 + 1))
    rows = settings.batch_size or min(128, max(16, by_rows))
    if not settings.batch_size and tokens > 100 * len(train):
        rows = min(rows, 32)

    # In a stack the n-grams know the rare words; vectors for them would only memorise the rows.
    embedded = OWN_VECTORS if kind == "stack" and not by_character else 20_000
    if pretrained:
        embedded = len(base.record.vocabulary) if base else PRETRAINED_VECTORS
    optimizer = settings.optimizer or "soap"
    epochs = max(MOST_EPOCHS, LEAST_STEPS * rows / max(rows, len(train)))
    ngrams = settings.ngrams or (4 if by_character else 3)
    columns = 1 if labels == 2 else labels
    return ClassifyPlan.of(
        settings,
        classifier=kind,
        cell=cell,
        hidden=hidden,
        layers=1,
        embedding_size=embedding_size,
        dropout=0.2,
        token_dropout=0.1 if pretrained else 0.2 if by_character else 0.3,
        optimizer=optimizer,
        lr=RATES[optimizer] * (0.25 if base else 1),
        weight_decay=0.12 if optimizer in ("soap", "adamw") else 0.0,
        schedule="decay",
        batch_size=rows,
        order="shuffled",
        epochs=epochs,
        checks=8 if settings.seconds is None else int(min(8, max(2, settings.seconds / 8))),
        ngrams=ngrams,
        pooling="mean" if kind == "mean" else "max-mean",
        freeze=pretrained,
        embedded=embedded,
        buckets=1,
        slots=min(MOST_SLOTS // columns, 2 * ngrams * tokens + vocabulary) | 1,
        first_characters=None,
    )
