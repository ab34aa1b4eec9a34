"""A model goes on cutting text by the pattern that it was trained with."""

from typing import Any

from ..errors import UserError


def stored_pattern(state: Any, first: str, current: str) -> str:
    """The pattern in a tokenizer's `state`. The first imported models have no state.

    Only rnnchat's own patterns are run: one from a stranger's file could take for ever.
    """
    pattern = first if state is None else state.get("pattern", first)
    if pattern not in (first, current):
        raise UserError("This model cuts text by rules that are unknown here. Upgrade rnnchat.")
    return pattern
