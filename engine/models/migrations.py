"""Every change of the stored formats, and how older files are brought up to date.

Raise a version when an older rnnchat would open the new files and run them wrongly. A new field
with a default needs no step here. A renamed or removed field, or a changed meaning, does.
"""

from collections.abc import Callable
from typing import Any

FORMAT_VERSION = 2

Fields = dict[str, Any]
Step = Callable[[Fields], Fields]


def _record_from_1(fields: Fields) -> Fields:
    """Version 2 may hold int8 matrices and its own tokenizer patterns, which version 1 readers
    would pass over. Every field of version 1 keeps its meaning."""
    return fields


RECORD_STEPS: dict[int, Step] = {1: _record_from_1}


def upgrade_record(fields: Fields) -> Fields:
    for version in range(fields["format_version"], FORMAT_VERSION):
        fields = RECORD_STEPS[version](fields)
    return fields | {"format_version": FORMAT_VERSION}
