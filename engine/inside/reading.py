"""Reads a text with each kind of model, and keeps the trace."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...plugins import Ids, UserError
from ...plugins.cleaning import breaks_to_newlines, clean
from ..cells import CELLS
from ..cells._cell import Signals, of_layer
from ..models.features import Features
from ..models.file import ModelFile, Weights
from ..models.grams import Grams, cut
from ..models.record import Encoder, Record
from ..models.shapes import ENCODER
from ..models.vocabulary import Vocabulary
from ..runtimes.numpy_language import embed, run_layer
from ..system.limits import check_memory
from .trace import MOST_CHARACTERS, Trace

# What a step holds of each unit while it is worked out.
BYTES_PER_UNIT = 80


def trace_text(path: Path, record: Record, vocabulary: Vocabulary, text: str) -> Trace:
    if len(text) > MOST_CHARACTERS:
        raise UserError(f"The text is over the limit of {MOST_CHARACTERS:,} characters. Cut it.")
    weights, text = weights_of(path, record), clean(text)
    if record.task == "classify":
        text = breaks_to_newlines(text)
    if record.linear and record.linear.encoder and not record.net:
        return _of_encoder(record.linear.encoder, weights, text)
    if not record.architecture.layers:
        raise UserError(
            f"{path.stem} has no recurrent layer to look into. "
            "`classify --explain` shows what each word does."
        )
    if record.classification:
        text = text[: record.classification.first_characters]
    split = vocabulary.split(text)
    tokens = [t for t in split if t in vocabulary.index or record.special.unknown is not None]
    _check_some(tokens)
    opening = [] if record.special.start is None else [record.special.start]
    ids = np.concatenate([np.array(opening, np.int64), vocabulary.ids_of(tokens)])
    layers = _run(record, weights, _inputs(record.net or record, weights, ids))
    kept = [{name: values[len(opening) :] for name, values in own.items()} for own in layers]
    return Trace(_as_written(tokens, text), kept, CELLS[record.architecture.cell].gates)


def weights_of(path: Path, record: Record) -> Weights:
    if path.suffix.lower() == ".onnx":
        raise UserError(f"This needs the .safetensors model, and {path.name} is an export.")
    stored, weights = _read(path, path.stat().st_mtime_ns)
    if stored != record:
        raise UserError(f"{path.name} has changed since it was opened. Open it again.")
    return weights


@lru_cache(1)
def _read(path: Path, _changed: int) -> tuple[Record, Weights]:
    file = ModelFile.open(path)
    return file.record, file.weights()


def _inputs(record: Record, weights: Weights, ids: Ids) -> np.ndarray:
    if record.classification:
        features = Features.of(ids[None], record)
        vectors = weights["embedding.weight"][features.embedded[0]]
        if not record.classification.ngrams:
            return vectors
        ratios = weights["ngram.ratios"][features.slots[0]].reshape(len(ids), -1)
        return np.concatenate([vectors, ratios], axis=1)
    return embed(weights, ids)


def _run(record: Record, weights: Weights, inputs: np.ndarray) -> list[Signals]:
    """A model with a context reads each token afresh, after just the ones before it."""
    shape = record.architecture
    context = shape.context if shape.context and shape.context < len(inputs) else None
    numbers = len(inputs) * (context or 1) * shape.hidden * shape.layers
    check_memory(BYTES_PER_UNIT * numbers, "So long a text", "Give a shorter one.")
    values = inputs[:, None]
    if context:
        values = sliding_window_view(inputs, context, axis=0).transpose(2, 0, 1)
    layers = []
    for layer in range(shape.layers):
        own = run_layer(CELLS[shape.cell], of_layer(weights, layer), values, shape.nonlinearity)
        values = own["hidden"]
        # All of the first window, and then the end of each later one.
        layers.append({name: np.concatenate([x[:, 0], x[-1, 1:]]) for name, x in own.items()})
    return layers


def _of_encoder(shape: Encoder, weights: Weights, text: str) -> Trace:
    tokens = list(cut(text, shape.reads))
    _check_some(tokens)
    rows = Grams(shape.reads, shape.grams).find([text]).rows
    inputs, layers = weights[f"{ENCODER}embedding.weight"][rows].sum(axis=1)[:, None], []
    for way, order in (("ahead", 1), ("back", -1)):
        own = run_layer(CELLS["lstm"], of_layer(weights, 0, ENCODER + way), inputs[::order])
        layers.append({name: values[::order][1:-1, 0] for name, values in own.items()})
    names = "reading ahead", "reading back"
    return Trace(_as_written(tokens, text), layers, CELLS["lstm"].gates, names)


def _check_some(tokens: list[str]) -> None:
    if not tokens:
        raise UserError("There is nothing to look at. Give some text that the model can read.")


def _as_written(tokens: list[str], text: str) -> list[str]:
    """Each in its own case, after whatever the tokenizer passed over."""
    lowered, written, done = text.lower(), [], 0
    for token in tokens:
        at = lowered.find(token.lower(), done) if len(lowered) == len(text) else -1
        if at < 0:  # A plugin's tokens need not be parts of the text.
            return tokens
        written.append(text[done : at + len(token)])
        done = at + len(token)
    return written
