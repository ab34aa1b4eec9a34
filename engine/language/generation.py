"""The generation loop."""

import time
from collections.abc import Iterator

import numpy as np

from ...plugins import Ids, Logits, Sampler
from ..runtimes.protocol import repeat_state
from .continuation import Continuation
from .core import Bookmark, Core, has_word
from .sampling import Sampling

FRAME_SECONDS = 0.016
NOISE_PER_BLOCK = 1 << 20


def generate(
    core: Core,
    prompt: str,
    bookmark: Bookmark | None,
    sampling: Sampling,
    batch: int,
    random: np.random.Generator,
) -> Iterator[list[Continuation]]:
    """Continue prepared `prompt` `batch` times. Yields the same growing list after every frame."""
    bookmark, typed, first_mask = _begin(core, prompt, bookmark)
    rows = [Continuation(core, bookmark.last_text, typed, sampling) for _ in range(batch)]
    chain = sampling.chain()
    for sampler in chain:
        sampler.start(core.vocabulary.ids_of(core.tokenizer.split(prompt)), batch)
    observers = [s.observe for s in chain if type(s).observe is not Sampler.observe]
    step = core.runtime.stepper(repeat_state(bookmark.state, batch))
    tokens: Ids = np.full(batch, bookmark.last)
    usual_mask = _mask_special(core)
    mask = usual_mask + first_mask
    steps, most_steps = 1, max(1, NOISE_PER_BLOCK // (batch * mask.size))

    while room := max(row.room for row in rows):
        started = time.perf_counter()
        block = []
        # The largest of logits plus Gumbel noise is a draw from their softmax, and noise made
        # for a whole block at once leaves very little to do for each token.
        for noise in _gumbel(random, (min(steps, room), batch, mask.size)):
            logits = step(tokens)
            logits += mask
            for sampler in chain:
                logits = sampler.apply(logits)
            noise += logits
            tokens = noise.argmax(axis=1)
            for observe in observers:
                observe(tokens)
            block.append(tokens)
            mask = usual_mask
        for row, ids in zip(rows, np.array(block).T.tolist(), strict=True):
            row.extend(ids)
        steps_per_frame = int(len(block) * FRAME_SECONDS / (time.perf_counter() - started + 1e-9))
        steps = max(1, min(steps_per_frame, most_steps, 2 * steps))
        yield rows


def _gumbel(random: np.random.Generator, shape: tuple[int, ...]) -> Logits:
    noise = random.random(shape, np.float32).clip(min=1e-10)
    for _ in range(2):
        np.negative(np.log(noise, out=noise), out=noise)
    return noise


def _mask_special(core: Core) -> Logits:
    special = core.record.special
    mask = np.zeros((1, len(core.vocabulary)), np.float32)
    mask[0, [id for id in special.ids if id != special.end or not core.record.ends]] = -np.inf
    return mask


def _begin(core: Core, prompt: str, bookmark: Bookmark | None) -> tuple[Bookmark, int, Logits]:
    """The bookmark to go on from, how much of the first token is typed already, and its mask.

    A trailing space or mark may be half a token. The model never saw it alone, so it is taken
    back and the first token must start with it.
    """
    mask = np.zeros(len(core.vocabulary), np.float32)
    settled = core.tokenizer.settled(prompt)
    tail = prompt[settled:]
    if tail and not has_word(tail):
        before = core.read(prompt[:settled], bookmark)
        allowed = core.pieces_after(before.last_text).starting_with(tail)
        if allowed.any():
            mask[~allowed] = -np.inf
            return before, len(tail), mask
    if not prompt and core.record.special.end is not None:
        mask[core.record.special.end] = -np.inf
    return core.read(prompt, bookmark), 0, mask
