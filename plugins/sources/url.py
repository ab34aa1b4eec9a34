from ..source import Input, Reading, Source
from .download import download


class Url(Source):
    """An http or https address of any file that rnnchat reads."""

    name = "url"
    container = True

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.location.lower().startswith(("http://", "https://"))

    def read(self, item: Input) -> Reading:
        yield from item.read((yield from download(item.location, item.name, item.cache)))
