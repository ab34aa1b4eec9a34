"""The pretrained encoders that come with rnnchat. A classifier keeps a copy of the one it uses."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from safetensors import safe_open

from ..system.files import write_atomically
from .grams import cut
from .precision import Weights, pack, unpack
from .record import METADATA_KEY, Encoder
from .scripts import script_shares
from .shapes import ENCODER
from .store import SUFFIX, assets

LEAST_HANGUL_SHARE = 0.3
# Of the letters of English, nine tenths are in the encoder's words; of its neighbours', under half.
LEAST_ENGLISH_SHARE = 0.62


class Pretrained(NamedTuple):
    shape: Encoder
    weights: Weights
    """Named as in a classifier."""


def open_encoder(language: str) -> Pretrained:
    with safe_open(_path_of(language), framework="numpy") as file:
        names = file.keys()
        weights = unpack({ENCODER + name: file.get_tensor(name) for name in names})
    return Pretrained(_shape_of(language), weights)


def pick_encoder(sample: str) -> Pretrained | None:
    if script_shares(sample).get("HANGUL", 0) >= LEAST_HANGUL_SHARE:
        return open_encoder("korean")
    return open_encoder("english") if is_english(sample) else None


def is_english(sample: str) -> bool:
    if script_shares(sample).get("LATIN", 0) < LEAST_ENGLISH_SHARE:
        return False
    words = [word for line in sample.split("\n") for word in cut(line, "words") if word.isalpha()]
    letters = sum(len(word) for word in words if word in _english_words())
    return letters >= LEAST_ENGLISH_SHARE * sum(map(len, words))


@cache
def _english_words() -> frozenset[str]:
    return frozenset(_shape_of("english").grams)


def _shape_of(language: str) -> Encoder:
    with safe_open(_path_of(language), framework="numpy") as file:
        return Encoder.model_validate_json(file.metadata()[METADATA_KEY])


def _path_of(language: str) -> Path:
    return assets() / "encoders" / f"{language}{SUFFIX}"


def save_encoder(path: Path, shape: Encoder, weights: Weights) -> None:
    from safetensors.numpy import save

    arrays = pack(weights, half=True, int8=True)
    write_atomically(path, save(arrays, {METADATA_KEY: shape.model_dump_json()}))
