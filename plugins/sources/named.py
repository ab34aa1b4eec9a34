import os
import re
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from ..events import Job
from ..source import Document, Input, ReadAs, Reading, ReadOptions, Source
from .archive import members, reading_archive
from .download import download

GITHUB = "https://raw.githubusercontent.com"
NSMC = f"{GITHUB}/e9t/nsmc/cc0670e872d4ac27bfe36c87456783004b39ef6c"
FILES = {
    "shakespeare": (
        f"{GITHUB}/karpathy/char-rnn/6f9487a6fe5b420b7ca9afb0d7c078e37c1d1b4e"
        "/data/tinyshakespeare/input.txt",
        "86c4e6aa9db7c042ec79f339dcb96d42b0075e16b8fc2e86bf0ca57e2dc565ed",
    ),
    "alice": (
        f"{GITHUB}/GITenberg/Alice-s-Adventures-in-Wonderland_11"
        "/7f18748e114b994d5d9454d5793581bc0b9cf9d7/11-h/11-h.htm",
        "add88cae32d91e7c863af814a3f31a6daa740650a826663bd54957d71013177f",
    ),
    "imdb": (
        "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz",
        "c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe",
    ),
    "nsmc-train": (
        f"{NSMC}/ratings_train.txt",
        "e03b7d14e9e41be8d464a28057cd25d7396c53e67aa7fd5f7e552c59b0ee2940",
    ),
    "nsmc-test": (
        f"{NSMC}/ratings_test.txt",
        "8ac9f64052f11dbf6ae0acb5e038f03d90a76f0eda7820cfb3a92d02edfcebda",
    ),
}
SENTIMENTS = {"pos": "positive", "neg": "negative", "1": "positive", "0": "negative"}
TRAINING_SHARE = 0.9


class Named(Source):
    """Well-known corpora by name. `train` reads the training split and `eval` the test split."""

    name = "named"
    container = True
    corpora: ClassVar[dict[str, str]] = {
        "python-docs": "Python's own help topics; needs no network",
        "shakespeare": "1 MB of plays",
        "alice": "Alice's Adventures in Wonderland",
        "imdb": "50,000 labelled film reviews",
        "nsmc": "200,000 labelled Korean film reviews",
    }

    @classmethod
    def claims(cls, item: Input) -> bool:
        """A file or folder of the same name comes first."""
        return item.location.lower() in cls.corpora and not item.exists

    def read(self, item: Input) -> Reading:
        yield ReadAs("a named corpus")
        match item.location.lower():
            case "python-docs":
                from pydoc_data.topics import topics

                yield _part(item, "\n\n".join(map(_prose, topics.values())))
            case "shakespeare":
                yield _part(item, (yield from _fetch(item, "shakespeare")).read_text("utf-8"))
            case "alice":
                yield from item.read((yield from _fetch(item, "alice")))
            case "imdb":
                yield from _imdb(replace(item, location=str((yield from _fetch(item, "imdb")))))
            case _:
                path = yield from _fetch(item, f"nsmc-{item.split}")
                for found in replace(item, options=ReadOptions(encoding="utf-8")).read(path):
                    if isinstance(found, Document):
                        found.label = SENTIMENTS.get(found.label or "")
                    yield found


def _fetch(item: Input, key: str) -> Job[Path]:
    url, sha256 = FILES[key]
    if mirror := os.environ.get("RNNCHAT_CORPUS_MIRROR"):
        url = f"{mirror.rstrip('/')}/{url.rpartition('/')[2]}"
    return download(url, item.name, item.cache, sha256=sha256)


def _part(item: Input, text: str) -> Document:
    cut = int(len(text) * TRAINING_SHARE)
    return Document(text[:cut] if item.split == "train" else text[cut:])


def _prose(topic: str) -> str:
    """Without headings, tables, grammar and code."""
    paragraphs = (p for p in topic.split("\n\n") if p[:1].isalpha() and p.rstrip()[-1] in ".:")
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


def _imdb(archive: Input) -> Reading:
    """In order of id, which keeps the reviews of one film together."""
    review = re.compile(rf"aclImdb/{archive.split}/(pos|neg)/(\d+)_\d+\.txt")
    reviews = []
    with reading_archive(archive):
        for name, content in members(archive):
            if content and (found := review.fullmatch(name)):
                reviews.append((SENTIMENTS[found[1]], int(found[2]), content.read().decode()))
    return (Document(text, label) for label, _, text in sorted(reviews))
