"""How large a language model to train, given the text and the time."""

import math
from dataclasses import dataclass

from ...cells import CELLS
from ..settings import TrainSettings

WIDTHS = (32, 48, 64, 96, 128, 160, 192, 224, 256, 320, 384, 448, 512, 640, 768, 1024, 1536, 2048)
# A network that sees fewer tokens than this for each weight ends undertrained.
TOKENS_PER_WEIGHT = 6
# A network with more weights than this for each token of text memorises it.
WEIGHTS_PER_TOKEN = 2
# With nothing held out, memorising the text is the aim.
WEIGHTS_PER_TOKEN_TO_RECITE, LEAST_WIDTH_TO_RECITE = 20, 64
# What any text can use, however short: spelling and punctuation.
BASIC_WEIGHTS = 80_000
# Below this, more width is a better use of the time than a second layer.
SECOND_LAYER_FROM_WIDTH = 384
# From here on many tokens are rare, and learn better from one vector for both input and output.
TIED_FROM_VOCABULARY = 400
# Enough to tell a few hundred characters apart; enough to place thousands of words by meaning.
UNTIED_EMBEDDING, LEAST_TIED_EMBEDDING = 32, 128
# Matrix kernels are quickest on multiples of this.
KERNEL_WIDTH = 32
# From here on, scoring every token would be most of a CPU's work.
SAMPLED_FROM_VOCABULARY = 2_000
SAMPLED_TOKENS = 1024
# The draws and the batch's own targets, without repeats.
TOKENS_SCORED = 1.5 * SAMPLED_TOKENS
# Of the speed of the recurrent layers alone, once the optimiser and the rest take their part.
EFFICIENCY = 0.8


@dataclass(frozen=True)
class Sizing:
    """What a run can afford, and the network that follows. Whatever the user gave stands."""

    settings: TrainSettings
    tokens: int
    vocabulary: int
    validates: bool
    on_gpu: bool
    work: float
    """Weights times tokens that the machine can train in the time."""

    @property
    def cell(self) -> str:
        return self.settings.cell or "lstm"

    @property
    def tied(self) -> bool:
        if self.settings.embedding_size == 0:
            return False
        if self.settings.tied is not None:
            return self.settings.tied
        return self.vocabulary >= TIED_FROM_VOCABULARY

    @property
    def samples_softmax(self) -> bool:
        if self.settings.softmax:
            return self.settings.softmax == "sampled"
        return self.vocabulary >= SAMPLED_FROM_VOCABULARY and not self.on_gpu

    def pick_layers(self) -> int:
        if self.settings.layers:
            return self.settings.layers
        if self._given_width or not CELLS[self.cell].stacks_well:
            return 1
        return 2 if self.pick_width(layers=1) >= SECOND_LAYER_FROM_WIDTH else 1

    def pick_width(self, layers: int) -> int:
        """The widest network that can be trained well, and that the text can fill."""
        if self._given_width:
            return self._given_width
        least = WIDTHS[0] if self.validates else LEAST_WIDTH_TO_RECITE
        fitting = [
            width
            for width in WIDTHS
            if self._trains_well(width, layers) and self._is_filled(width, layers)
        ]
        return max([least, *fitting])

    def pick_embedding(self, width: int) -> int:
        """A tied table is also the output layer, so it grows with the network: half its width."""
        if self.settings.embedding_size is not None:
            return self.settings.embedding_size
        if not self.tied:
            return UNTIED_EMBEDDING
        half = width // 2 // KERNEL_WIDTH * KERNEL_WIDTH
        return min(width, max(LEAST_TIED_EMBEDDING, half))

    def recurrent_weights(self, width: int, layers: int) -> int:
        inputs = self.pick_embedding(width) or self.vocabulary
        per_gate = width * (inputs + width) + (layers - 1) * width * 2 * width
        return len(CELLS[self.cell].gates) * per_gate

    def affordable_tokens(self, width: int, layers: int) -> float:
        """How many it will see before the time or the epochs run out."""
        scored = min(self.vocabulary, TOKENS_SCORED) if self.samples_softmax else self.vocabulary
        head = self.pick_embedding(width) * (width + scored) if self.tied else width * scored
        in_time = EFFICIENCY * self.work / (self.recurrent_weights(width, layers) + head)
        return min(in_time, self.tokens * (self.settings.epochs or math.inf))

    def can_memorise(self, width: int, layers: int) -> bool:
        return self.recurrent_weights(width, layers) > self._weights_filled(WEIGHTS_PER_TOKEN)

    @property
    def _given_width(self) -> int | None:
        if self.settings.hidden_per_token and not self.settings.hidden:
            return math.ceil(self.settings.hidden_per_token * self.vocabulary)
        return self.settings.hidden

    def _trains_well(self, width: int, layers: int) -> bool:
        needed = TOKENS_PER_WEIGHT * self.recurrent_weights(width, layers)
        return self.affordable_tokens(width, layers) >= needed

    def _is_filled(self, width: int, layers: int) -> bool:
        per_token = WEIGHTS_PER_TOKEN if self.validates else WEIGHTS_PER_TOKEN_TO_RECITE
        return self.recurrent_weights(width, layers) <= self._weights_filled(per_token)

    def _weights_filled(self, per_token: float) -> float:
        return BASIC_WEIGHTS + per_token * self.tokens
