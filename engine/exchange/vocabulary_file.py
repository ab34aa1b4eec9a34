"""Reads a tutorial's vocabulary: a JSON list or map, or one token a line."""

import json
import re
from pathlib import Path
from typing import Any

from ...plugins import UserError
from ...plugins.source import detect_encoding
from ..models.record import Special

ROLES = {
    "unknown": "unk|unknown|oov",
    "start": "s|sos|bos|start",
    "end": "/s|eos|end",
    "other": "pad|padding|mask",
}


def read_vocabulary(path: Path, size: int) -> list[str]:
    encoding = detect_encoding(path)
    if encoding is None:
        raise UserError(f"{path.name} is not text. Save the vocabulary with json.dump.")
    text = path.read_text(encoding, errors="replace").removeprefix("\ufeff")
    try:
        parsed = json.loads(text)
    except ValueError:
        parsed = None
    if isinstance(parsed, list | dict):
        tokens = _by_id(parsed)
    elif path.suffix.lower() == ".json":
        tokens = None
    else:
        tokens = _lines(text)
    if tokens is None:
        raise UserError(f"{path.name} should be a JSON list of tokens, or a map of tokens and ids.")
    if len(tokens) != size:
        raise UserError(
            f"{path.name} has {len(tokens):,} tokens and the model has {size:,}. Give the "
            "vocabulary that it was trained with, special tokens included."
        )
    return tokens


def find_special(tokens: list[str]) -> Special:
    def ids(role: str) -> list[int]:
        pattern = re.compile(rf"[<\[_]+(?:{ROLES[role]})[>\]_]+", re.I)
        return [id for id, token in enumerate(tokens) if pattern.fullmatch(token)]

    single = {role: next(iter(ids(role)), None) for role in ("unknown", "start", "end")}
    return Special(**single, other=ids("other"))


def _by_id(parsed: Any) -> list[str] | None:
    if isinstance(parsed, list):
        return parsed if all(isinstance(token, str) for token in parsed) else None
    if not isinstance(parsed, dict) or not parsed:
        return None
    if all(isinstance(id, int) for id in parsed.values()):
        tokens = {id: token for token, id in parsed.items()}
    elif all(id.isdecimal() and isinstance(token, str) for id, token in parsed.items()):
        tokens = {int(id): token for id, token in parsed.items()}
    else:
        return next(filter(None, map(_by_id, parsed.values())), None)
    if min(tokens) == 1:  # Keras-style vocabularies keep 0 for padding.
        tokens[0] = "<pad>"
    return [tokens[id] for id in sorted(tokens)] if set(tokens) == set(range(len(tokens))) else None


def _lines(text: str) -> list[str]:
    """A line break as a token shows as `\\n`, as one empty line, or as two."""
    lines = re.findall(r"\n\n|\n|[^\n]+\n?", text)
    return [line.removesuffix("\n").replace("\\n", "\n") or "\n" for line in lines]
