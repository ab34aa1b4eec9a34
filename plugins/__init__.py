"""Everything a plugin author imports."""

from .checks import check_sampler, check_source, check_tokenizer
from .context import Context, Model
from .errors import UserError
from .events import Event, Notice, Progress, Result, Rows, Text
from .hookspecs import hookimpl
from .sampler import Ids, Logits, Sampler, softmax
from .source import Document, Input, ReadAs, Reading, ReadOptions, Skipped, Source, Turn
from .tokenizer import Decoder, Tokenizer

__all__ = [
    "Context",
    "Decoder",
    "Document",
    "Event",
    "Ids",
    "Input",
    "Logits",
    "Model",
    "Notice",
    "Progress",
    "ReadAs",
    "ReadOptions",
    "Reading",
    "Result",
    "Rows",
    "Sampler",
    "Skipped",
    "Source",
    "Text",
    "Tokenizer",
    "Turn",
    "UserError",
    "check_sampler",
    "check_source",
    "check_tokenizer",
    "hookimpl",
    "softmax",
]
