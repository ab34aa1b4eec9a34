"""The rules that pick a language model's settings. docs/training.md gives their reasons."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...models.record import GATES, Architecture
from ..machine import Machine
from ..settings import TrainSettings
from ..setup import Plan
from .batches import Cut, Spans, size_of

SUBWORDS_FROM_CHARACTERS = 2_000_000
TIED_FROM_VOCABULARY = 400
SAMPLED_FROM_VOCABULARY = 2_000
SAMPLED_TOKENS = 1024
WIDTHS = (32, 48, 64, 96, 128, 160, 192, 224, 256, 320, 384, 448, 512, 640, 768, 1024, 1536, 2048)
TOKENS_PER_WEIGHT = 6
SECOND_LAYER_FROM_WIDTH = 384
MOST_EPOCHS = 50
STEPS_TO_FIT = 300
WINDOWS_PER_SEGMENT = 10
# Of the speed of the recurrent layers alone, once the optimiser and the rest take their part.
EFFICIENCY = 0.8
RATES = {"soap": 0.016, "adam": 0.005, "adamw": 0.008, "adamax": 0.01, "sgd": 2.0}


@dataclass(frozen=True)
class LanguagePlan(Plan):
    tied: bool
    softmax: Literal["full", "sampled"]
    window: int
    stride: int | None
    context: int | None

    @property
    def architecture(self) -> Architecture:
        return Architecture.model_validate(vars(self))

    @property
    def cut(self) -> Cut:
        carries = not self.stride and not self.context
        segment = self.window * (WINDOWS_PER_SEGMENT if carries else 1)
        return Cut(self.batch_size, self.window, segment, self.stride, self.order)


def pick_tokenizer(characters: int, documents: int) -> str:
    """Subwords cover more text in the same time, but need plenty of it to be learned."""
    is_list = characters < 30 * documents
    return "bpe" if characters >= SUBWORDS_FROM_CHARACTERS and not is_list else "char"


def pick_plan(
    settings: TrainSettings, spans: Spans, held_out: int, vocabulary: int, machine: Machine
) -> LanguagePlan:
    tokens, cell = size_of(spans), settings.cell or "lstm"
    one_hot = settings.embedding_size == 0
    tied = not one_hot and (
        vocabulary >= TIED_FROM_VOCABULARY if settings.tied is None else settings.tied
    )
    large = vocabulary >= SAMPLED_FROM_VOCABULARY and not machine.cuda
    softmax = settings.softmax or ("sampled" if large else "full")
    scored = min(vocabulary, 1.5 * SAMPLED_TOKENS) if softmax == "sampled" else vocabulary
    work = math.inf if settings.seconds is None else settings.seconds * machine.speed(cell)

    def embedding_for(hidden: int) -> int:
        if settings.embedding_size is not None:
            return settings.embedding_size
        return min(hidden, max(128, hidden // 64 * 32)) if tied else 32

    def weights(hidden: int, layers: int) -> int:
        inputs = embedding_for(hidden) or vocabulary
        return GATES[cell] * hidden * (inputs + (2 * layers - 1) * hidden)

    def affordable_tokens(hidden: int, layers: int) -> float:
        head = embedding_for(hidden) * (hidden + scored) if tied else hidden * scored
        in_time = EFFICIENCY * work / (weights(hidden, layers) + head)
        return min(in_time, tokens * (settings.epochs or math.inf))

    def widest(layers: int) -> int:
        """The widest network that can be trained well, and that the corpus can fill."""
        fitting = [
            width
            for width in WIDTHS
            if affordable_tokens(width, layers) >= TOKENS_PER_WEIGHT * weights(width, layers)
            and weights(width, layers) <= 80_000 + tokens * (2 if held_out else 20)
        ]
        return max([*fitting, WIDTHS[0] if held_out else 64])

    given = settings.hidden or math.ceil((settings.hidden_per_token or 0) * vocabulary)
    deep = not given and cell != "rnn" and widest(1) >= SECOND_LAYER_FROM_WIDTH
    layers = settings.layers or (2 if deep else 1)
    hidden = given or widest(layers)
    window = settings.window or settings.context or _pick_window(spans)
    filled = min(window, tokens / len(spans))

    epochs = settings.epochs or MOST_EPOCHS
    seen = min(affordable_tokens(hidden, layers), tokens * epochs)
    most_per_step = 16_384 if machine.cuda else 4096
    per_step = max(256, 0.9 * math.sqrt(seen))
    if softmax == "sampled":  # The draws and a large table cost each step the same.
        per_step = max(SAMPLED_TOKENS, 1.5 * per_step)
    per_step = min(most_per_step, per_step)
    rows = settings.batch_size or max(8, 2 ** round(math.log2(per_step / filled / machine.ranks)))
    epoch_steps = max(1, tokens / (rows * filled * machine.ranks))
    if not held_out and not settings.epochs:
        epochs = max(epochs, STEPS_TO_FIT / epoch_steps)
    passes = seen / tokens

    # Memorising needs both room in the network and repeated sight of the text.
    room = min(1.0, (weights(hidden, layers) + tied * vocabulary * 64) / tokens * 2) ** 0.5
    repeats = math.log2(max(1, passes / (1 if tied else 4))) * room if held_out else 0
    dropout = min(0.5, 0.09 * repeats) if settings.dropout is None else settings.dropout
    optimizer = settings.optimizer or "soap"
    lr = settings.lr or (
        RATES[optimizer]
        * min(1, (320 / (hidden * layers)) ** 0.5)
        * (0.5 if cell == "rnn" else 1)
        * (0.25 if settings.from_ else 1)
    )
    # The weights forget over a few passes: long enough to learn the text, too short to store it.
    steps = passes * epoch_steps
    memory = max(200, min(max(epoch_steps * (1.5 if tied else 3), steps / 12), 3 * steps))
    decays = held_out and optimizer in ("soap", "adamw") and not settings.from_
    if settings.seconds is None:
        checks = min(max(round(epochs), 4), 100)
    else:
        checks = int(min(max(0.06 * seen / max(1, held_out), 2), 20))
    return LanguagePlan.of(
        settings,
        cell=cell,
        hidden=hidden,
        layers=layers,
        embedding_size=embedding_for(hidden),
        tied=tied,
        softmax=softmax,
        dropout=round(dropout, 3),
        token_dropout=round(min(0.1, dropout / 3), 3),
        optimizer=optimizer,
        lr=lr,
        weight_decay=round(min(1, 1 / (lr * memory)), 4) if decays else 0.0,
        schedule="decay",
        batch_size=rows,
        window=window,
        stride=None,
        context=None,
        order="shuffled",
        epochs=epochs,
        checks=checks,
    )


def _pick_window(spans: Spans) -> int:
    """Short documents get a window that most of them just fill."""
    return int(np.clip(np.quantile(spans[:, 1] - spans[:, 0], 0.9), 4, 32))
