import re

from ..errors import UserError
from ..source import Document, Input, Reading, Source
from .text import GUTENBERG_END, GUTENBERG_START

NOT_PROSE = "script, style, noscript, template, nav, #pg-header, #pg-footer, .pg-boilerplate"
BLOCKS = "br, div, li, tr, h1, h2, h3, h4, h5, h6, p"
LINE_BREAK = "\ue000"
LARGEST_PAGE = 1 << 30


class Html(Source):
    """Web pages: each paragraph is a document, or each match of --selector."""

    name = "html"

    @classmethod
    def claims(cls, item: Input) -> bool:
        declared = re.match(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)", item.head, re.I)
        return bool(declared) or (item.suffix in (".html", ".htm", ".xhtml") and bool(item.head))

    def read(self, item: Input) -> Reading:
        if item.path.stat().st_size > LARGEST_PAGE:
            raise UserError(f"{item.name} is over 1 GB of HTML. Split it.")
        with item.open() as file:
            yield from as_documents(item, paragraphs(file.read(), item.options.selector))


def paragraphs(html: str, selector: str | None) -> list[str]:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    page = LexborHTMLParser(html)
    for node in page.css("script, style" if selector else NOT_PROSE)[::-1]:
        node.decompose()
    for node in page.css("br" if not selector and page.css_first("p") else BLOCKS):
        node.insert_after(LINE_BREAK)
    try:
        nodes = page.css(selector or "p") or ([] if selector else page.css("body"))
    except SelectolaxError:
        raise UserError(f"--selector {selector} is not a CSS selector. Try `article p`.") from None
    texts = (" ".join(node.text().split()) for node in nodes)
    return [
        re.sub(f"(?: ?{LINE_BREAK})+ ?", "\n", t).strip() if LINE_BREAK in t else t for t in texts
    ]


def as_documents(item: Input, texts: list[str]) -> Reading:
    if not texts and item.options.selector:
        raise UserError(f"--selector {item.options.selector} matches nothing in {item.name}.")
    start = next((at + 1 for at, t in enumerate(texts[:100]) if GUTENBERG_START.match(t + "\n")), 0)
    end = next((at for at, text in enumerate(texts) if GUTENBERG_END.match(text)), None)
    texts = texts[start:end]
    if item.options.documents == "file":
        for at, text in enumerate(filter(None, texts)):
            yield Document(text + "\n\n", continues=at > 0)
    else:
        yield from map(Document, texts)
