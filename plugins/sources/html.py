import re

from ..errors import UserError
from ..source import Document, Input, ReadAs, Reading, Source
from .markup import paragraphs, read_page
from .text import GUTENBERG_END, GUTENBERG_START


class Html(Source):
    """Web pages: each block of text is a document, or each match of --selector."""

    name = "html"

    @classmethod
    def claims(cls, item: Input) -> bool:
        declared = re.match(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)", item.head, re.I)
        return bool(declared) or (item.suffix in (".html", ".htm", ".xhtml") and bool(item.head))

    def read(self, item: Input) -> Reading:
        yield from as_documents(item, paragraphs(item, read_page(item)), "a web page")


def as_documents(item: Input, texts: list[str], kind: str) -> Reading:
    if not texts and item.options.selector:
        raise UserError(f"--selector {item.options.selector} matches nothing in {item.name}.")
    start = next((at + 1 for at, t in enumerate(texts[:100]) if GUTENBERG_START.match(t + "\n")), 0)
    end = next((at for at, text in enumerate(texts) if GUTENBERG_END.match(text)), None)
    texts = texts[start:end]
    if item.options.documents == "file":
        yield ReadAs(kind)
        for at, text in enumerate(filter(None, texts)):
            yield Document(text + "\n\n", continues=at > 0)
    else:
        unit = f"match of {item.options.selector}" if item.options.selector else "paragraph"
        yield ReadAs(f"{kind}, one document for each {unit}")
        yield from map(Document, texts)
