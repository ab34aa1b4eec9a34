import html
import json
import re
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ..errors import UserError
from ..source import Document, Input, ReadAs, Reading, Skipped, Source
from .tables.json_rows import check_size

ASSIGNMENT = "window.YTD."
TWEET_FILE = re.compile(r"tweets?(-part\d+)?\.js", re.I)
# Twitter puts one of these in place of each picture and link.
SHORT_LINK = re.compile(r" ?https?://t\.co/\w+")


class Twitter(Source):
    """A Twitter or X archive, or its tweets.js: each of your own tweets is a document."""

    name = "twitter"

    @classmethod
    def claims(cls, item: Input) -> bool:
        is_script = item.suffix == ".js" and item.head.lstrip().startswith(ASSIGNMENT)
        return is_script or item.starts_with(ASSIGNMENT.encode()) or bool(_tweet_files(item))

    def read(self, item: Input) -> Reading:
        yield ReadAs("a Twitter archive, one document a tweet")
        # The rest of an archive is its viewer's code, and the account's private data.
        files = [replace(item, location=str(path)) for path in _tweet_files(item)] or [item]
        for text in chain.from_iterable(map(_tweets, files)):
            if text.startswith("RT @"):
                yield Skipped("retweet")
            else:
                yield Document(SHORT_LINK.sub("", html.unescape(text)).strip())


def _tweets(item: Input) -> list[str]:
    check_size(item)
    try:
        with item.open() as file:
            entries = json.loads(file.read().partition("=")[2].rstrip("; \n"))
        tweets = [entry.get("tweet", entry) for entry in entries]
        return [tweet.get("full_text") or tweet["text"] for tweet in tweets]
    except (json.JSONDecodeError, KeyError, AttributeError, TypeError):
        raise UserError(
            f"{item.name} holds no tweets, or is cut short. Give the archive's data/tweets.js."
        ) from None


def _tweet_files(item: Input) -> list[Path]:
    if item.is_file or not item.exists:
        return []
    for folder in (item.path / "data", item.path):
        if (folder / "account.js").is_file() or (folder / "manifest.js").is_file():
            files = [path for path in folder.iterdir() if TWEET_FILE.fullmatch(path.name)]
            return sorted(files, key=lambda path: (len(path.name), path.name))
    return []
