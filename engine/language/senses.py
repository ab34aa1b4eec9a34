"""What English lines mean and how they sound, by the encoder that comes with rnnchat."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..models.encoders import open_encoder

if TYPE_CHECKING:
    from ..runtimes.onnx_session import GraphRunner


class Senses(NamedTuple):
    meanings: np.ndarray
    """A vector of length 1 for each line. Those of "new" and "novel" point the same way."""
    gloom: np.ndarray
    """The chance that each line is negative."""
    cheer: np.ndarray
    """The chance that it is positive."""


def senses_of(lines: Sequence[str]) -> Senses:
    meanings, tones = _runner().run({"text": np.array(lines, object)})
    negative, _neutral, positive = tones.T
    return Senses(meanings, negative, positive)


@cache
def _runner() -> GraphRunner:
    from ..graphs.meaning import meaning_graph
    from ..runtimes.onnx_session import GraphRunner

    return GraphRunner(meaning_graph(open_encoder("english")), threads=1)
