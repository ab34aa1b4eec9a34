"""Finds where the held-out text stands again in a corpus.

A model that trains on a copy of its validation text looks ever better while it only memorises.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...corpus.tokens import TokenFile
from .batches import Spans, size_of

# Places are first matched by a hash of this many tokens, and then compared in full.
ANCHOR_TOKENS = 16
# Odd, with well-mixed bits: 2 ** 64 over the golden ratio.
HASH_FACTOR = 0x9E3779B97F4A7C15
TOKENS_PER_PASS = 1 << 18
FILTER_BITS = 22
# No run gets far enough into a larger corpus to memorise it, and searching it would take long.
LARGEST_SEARCHED = 100_000_000
# A text with this many times the usual copies is a stock phrase, which the model has to learn.
STOCK_PHRASE_FACTOR = 4
# Blocks that open alike this often are boilerplate, and are not compared any further.
MOST_COMPARED = 2_000


def keep_apart(tokens: TokenFile, train: Spans, held: Spans, end: int) -> tuple[Spans, Spans]:
    """The same split, but with all copies of a held-out block on one side. It may hold none."""
    if tokens.length > LARGEST_SEARCHED:
        return train, held
    copies = _find_copies(tokens, held, end)
    counts = np.array([len(starts) for starts in copies])
    is_first_copy = np.zeros(len(held), bool)
    is_first_copy[np.unique([starts[0] for starts in copies], return_index=True)[1]] = True
    stays_held = counts <= min(STOCK_PHRASE_FACTOR * np.median(counts), MOST_COMPARED - 1)
    stays_held &= is_first_copy

    # Copies leave the training text too, so fewer blocks are held: it shrinks no more than asked.
    lengths = held[:, 1] - held[:, 0]
    times_too_much = round((counts * lengths)[stays_held].sum() / lengths.sum())
    chosen = np.flatnonzero(stays_held)[:: max(1, times_too_much)]
    if len(chosen) == len(held) and counts.max() == 1:
        return train, held
    whole = _join(np.concatenate([train, held]))
    if not len(chosen):
        return whole, held[:0]
    removed = [np.stack([copies[at], copies[at] + lengths[at]], axis=1) for at in chosen]
    rest = _without(whole, _join(np.concatenate(removed)))
    # Where a few texts are repeated throughout, holding any out would lose much of the corpus.
    if 2 * size_of(rest) < size_of(whole):
        return whole, held[:0]
    return rest, held[chosen]


def _find_copies(tokens: TokenFile, blocks: Spans, end: int) -> list[np.ndarray]:
    """For each block, every place where its tokens stand, its own among them."""
    openings = tokens.take(blocks[:, :1] + np.arange(ANCHOR_TOKENS))
    anchors = _anchor_hashes(openings, end)[:, 0]
    places: dict[int, list[int]] = defaultdict(list)
    for place, anchor in _matching_places(tokens, anchors, end):
        if len(places[anchor]) < MOST_COMPARED:
            places[anchor].append(place)
    copies = []
    for (first, last), anchor in zip(blocks, anchors.tolist(), strict=True):
        starts, offsets = np.array(places[anchor]), np.arange(last - first + 1)
        if len(starts) < MOST_COMPARED:
            same = tokens.take(starts[:, None] + offsets) == tokens.take(first + offsets)
            starts = starts[same.all(axis=1)]
        copies.append(starts)
    return copies


def _matching_places(tokens: TokenFile, anchors: np.ndarray, end: int) -> Iterator[tuple[int, int]]:
    # A table of the hashes' top bits rules out nearly every place at one look.
    is_candidate = np.zeros(1 << FILTER_BITS, bool)
    is_candidate[anchors >> 64 - FILTER_BITS] = True
    for start in range(0, tokens.length, TOKENS_PER_PASS):
        stop = min(start + TOKENS_PER_PASS, tokens.length) + ANCHOR_TOKENS - 1
        hashes = _anchor_hashes(tokens.take(np.arange(start, stop)), end)
        found = np.flatnonzero(is_candidate[hashes >> 64 - FILTER_BITS])
        found = found[np.isin(hashes[found], anchors)]
        yield from zip((start + found).tolist(), hashes[found].tolist(), strict=True)


def _anchor_hashes(ids: np.ndarray, end: int) -> np.ndarray:
    """A hash of the tokens from each place on, up to the end of their document.

    Each round doubles the tokens that a hash covers, by adding in the hash that follows it.
    """
    hashes, goes_on = (ids.astype(np.uint64) + 1) * np.uint64(HASH_FACTOR), ids != end
    covered = 1
    while covered < ANCHOR_TOKENS:
        following = hashes[..., covered:] * np.uint64(pow(HASH_FACTOR, covered, 2**64))
        hashes = hashes[..., :-covered] + np.where(goes_on[..., :-covered], following, 0)
        goes_on = goes_on[..., :-covered] & goes_on[..., covered:]
        covered *= 2
    return hashes


def _join(spans: Spans) -> Spans:
    """In order, with those that touch or overlap made one."""
    spans = spans[np.argsort(spans[:, 0], kind="stable")]
    reach = np.maximum.accumulate(spans[:, 1])
    is_gap = spans[1:, 0] > reach[:-1]
    return np.stack([spans[np.append(True, is_gap), 0], reach[np.append(is_gap, True)]], axis=1)


def _without(spans: Spans, holes: Spans) -> Spans:
    """Both are in order and apart, so a place is inside where an odd number of edges precede it."""
    edges = np.unique(np.concatenate([spans, holes]))
    pieces = np.stack([edges[:-1], edges[1:]], axis=1)

    def inside(some: Spans) -> np.ndarray:
        return np.searchsorted(some.ravel(), pieces[:, 0], side="right") % 2 == 1

    return pieces[inside(spans) & ~inside(holes)]
