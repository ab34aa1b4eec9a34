"""Every change of the stored formats, and how older files are brought up to date.

Raise a version when an older rnnchat would open the new files and run them wrongly. A new field
with a default needs no step here. A renamed or removed field, or a changed meaning, does.
"""

from collections.abc import Callable
from typing import Any

FORMAT_VERSION = 2
"""Of the record in model files and exports."""
CHECKPOINT_VERSION = 2

Fields = dict[str, Any]
Step = Callable[[Fields], Fields]


def _record_from_1(fields: Fields) -> Fields:
    """Version 2 may hold int8 matrices and its own tokenizer patterns, which version 1 readers
    would pass over. Every field of version 1 keeps its meaning."""
    return fields


def _checkpoint_from_1(fields: Fields) -> Fields:
    """Version 1 did not keep the model's record. `training/resuming.py` looks for it elsewhere."""
    return fields | {"record": None}


# Each step takes a file of that version to the next.
RECORD_STEPS: dict[int, Step] = {1: _record_from_1}
CHECKPOINT_STEPS: dict[int, Step] = {1: _checkpoint_from_1}


def upgrade_record(fields: Fields) -> Fields:
    for version in range(fields["format_version"], FORMAT_VERSION):
        fields = RECORD_STEPS[version](fields)
    return fields | {"format_version": FORMAT_VERSION}


def upgrade_checkpoint(fields: Fields) -> Fields:
    """`version` stays the one that it was saved with."""
    for version in range(fields["version"], CHECKPOINT_VERSION):
        fields = CHECKPOINT_STEPS[version](fields)
    return fields
