import os
from dataclasses import dataclass

from ..errors import UserError
from ..source import Input, Reading, Source
from .download import download

# Project Gutenberg asks programs to stay off its main site.
MIRROR = "https://gutenberg.pglaf.org/cache/epub/{id}/pg{id}.txt"


@dataclass
class Gutenberg(Source):
    """A Project Gutenberg book by number, as in gutenberg:11."""

    name = "gutenberg"
    container = True
    mirror: str | None = None

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.location.lower().startswith("gutenberg:")

    def read(self, item: Input) -> Reading:
        number = item.location.partition(":")[2]
        if not number.isdecimal():
            raise UserError(f"{item.name} names no book. Write its number, as in gutenberg:11.")
        mirror = self.mirror or os.environ.get("RNNCHAT_GUTENBERG_MIRROR", MIRROR)
        url = mirror.replace("{id}", number)
        yield from item.read((yield from download(url, item.name, item.cache, lasting=True)))
