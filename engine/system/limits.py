"""Limits far above real use, checked before memory is taken. docs/limits.md lists them."""

from ...plugins import UserError

PROMPT_CHARACTERS = 1_000_000
DOCUMENT_CHARACTERS = 16_000_000
VOCABULARY = 1_000_000
LABELS = 1_000


def check_prompt(text: str) -> None:
    if len(text) > PROMPT_CHARACTERS:
        raise UserError(
            f"The text has {len(text):,} characters; the limit is {PROMPT_CHARACTERS:,}. "
            "Save it as a file and use `eval` or `classify --file`."
        )


def check_memory(needed: int, what: str, cure: str) -> None:
    if needed < 200e6:
        return
    import psutil

    free = psutil.virtual_memory().available
    if needed > free:
        raise UserError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB is free. {cure}"
        )
