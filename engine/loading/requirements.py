"""Refuses a model whose tokenizer asks for more than the installed one can do.

`Record.parse` does the same for the rest of a record, without loading any plugin.
"""

import inspect

from ...plugins import UserError
from ...plugins.registry import BUILT_IN, registry
from ..models.record import TokenizerRecord, damaged, too_new


def check_tokenizer(record: TokenizerRecord, file_name: str) -> None:
    entry = registry().working("tokenizer").get(record.name)
    if entry is None:
        if record.package == BUILT_IN:
            raise too_new(file_name, f"the tokenizer {record.name!r:.80}")
        return  # Restoring it names the package to install.
    if unknown := record.options.keys() - inspect.signature(entry.factory).parameters.keys():
        raise UserError(
            f"{file_name} needs the option {min(unknown)!r:.80}, which the tokenizer "
            f"{record.name} lacks here. Upgrade {entry.package}."
        )
    # A plugin's state is its own affair. A built-in's has the same keys before it is fitted.
    if entry.package == BUILT_IN and record.state is not None:
        if not isinstance(record.state, dict):
            raise damaged(file_name, "its tokenizer is unreadable")
        if unknown := record.state.keys() - (entry.factory().state() or {}).keys():
            raise too_new(file_name, f"the tokenizer field {min(unknown)!r:.80}")
