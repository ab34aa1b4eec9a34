"""Runs the source of each input, and checks what it gives."""

from collections.abc import Callable

from ...plugins import Document, Input, ReadAs, Reading, Source, UserError
from ...plugins.dialogue import transcribe
from ...plugins.events import Job
from ..system.limits import DOCUMENT_CHARACTERS
from .account import FileRead
from .privacy import Masker

DEEPEST_NESTING = 8


class Dispatcher:
    """Serves a corpus argument, and then each file that a source finds inside it."""

    def __init__(self, choose: Callable[[Input], Job[Source]], masks: bool) -> None:
        self._choose = choose
        self.masks = masks
        self.masker = Masker()

    def dispatch(self, item: Input) -> Reading:
        if item.depth > DEEPEST_NESTING:
            raise UserError(f"{item.name} is nested too deeply. Unpack it first.")
        try:
            source = yield from self._choose(item)
            reading = source.read(item)
            # What a built-in container hands on has been through `_checked` already.
            is_relay = source.container and type(source).__module__.startswith("rnnchat.")
            yield from reading if is_relay else self._checked(item, reading, source.name)
        except RecursionError:
            raise UserError(f"{item.name} is nested too deeply to read. Flatten it.") from None
        except UnicodeError:
            raise UserError(
                f"{item.name} is not {item.encoding} throughout. Name its encoding with --encoding."
            ) from None

    def _checked(self, item: Input, reading: Reading, source: str) -> Reading:
        """One file's documents: turns joined, messages masked, and none over the limit."""
        way = ReadAs(source)
        for found in transcribe(reading, self.masker.rename if self.masks else str):
            if isinstance(found, Document):
                if len(found.text) > DOCUMENT_CHARACTERS:
                    raise UserError(
                        f"{item.name} has a row or line of over {DOCUMENT_CHARACTERS:,} "
                        "characters. Split it, or read it as plain text with --documents file."
                    )
                if self.masks and (found.speakers or way.private):
                    found.text = self.masker.mask(found.text)
            elif type(found) is ReadAs:
                way = found
                continue
            yield found
        yield FileRead(way.description)
