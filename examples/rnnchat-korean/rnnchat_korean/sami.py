import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from rnnchat.plugins import Document, Input, ReadAs, Reading, Skipped, Source, UserError

# Hardly any file closes its tags, so a caption runs until the next one starts.
CAPTION = re.compile(r"<p\b([^>]*)>(.*?)(?=<p\b|<sync\b|</body|\Z)", re.I | re.S)
LANGUAGE = re.compile(r"class\s*=\s*[\"']?(\w+)", re.I)


@dataclass
class Sami(Source):
    """SAMI subtitles (.smi), as Korean players use: each caption is a document."""

    name = "sami"
    language: str | None = None
    """A class such as KRCC or ENCC. By default, the one with the most captions."""

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.suffix in (".smi", ".sami") or item.head.lstrip().lower().startswith("<sami>")

    def read(self, item: Input) -> Reading:
        with item.open() as file:
            captions = list(_captions(file.read()))
        counts = Counter(language for language, _ in captions)
        wanted = (self.language or max(counts, key=counts.__getitem__, default="")).upper()
        if counts and wanted not in counts:
            raise UserError(f"{item.name} has no {wanted} captions, only {', '.join(counts)}.")
        yield ReadAs(f"SAMI subtitles in {wanted or 'one language'}")
        for language, text in captions:
            yield Document(text) if language == wanted else Skipped("in another language")


def _captions(markup: str) -> Iterator[tuple[str, str]]:
    """The language and text of each. An empty caption only clears the screen."""
    for attributes, body in CAPTION.findall(re.sub(r"(?s)<!--.*?-->", "", markup)):
        plain = re.sub(r"<[^>]*>", "", re.sub(r"(?i)<br\s*/?>", " ", body))
        if text := " ".join(html.unescape(plain).split()):
            language = LANGUAGE.search(attributes)
            yield language[1].upper() if language else "", text
