"""Fetches a file into the cache. A file gets its name only once it is whole."""

import hashlib
import re
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ..errors import UserError
from ..events import Job, Notice, Progress
from ..storage import CacheEntry

STALL_SECONDS = 30
LARGEST_DOWNLOAD = 5 << 30


class InUse(threading.local):
    """The downloads that a thread may still be reading. No other thread or process evicts them."""

    def __init__(self) -> None:
        self.entries: dict[Path, CacheEntry] = {}


_in_use = InUse()


def release_downloads() -> None:
    """A thread that tidies the cache is not reading from it."""
    _in_use.entries.clear()


def download(
    url: str, name: str, folder: Path, *, sha256: str | None = None, lasting: bool = False
) -> Job[Path]:
    """With a checksum or `lasting` it is fetched once; otherwise the copy serves when offline."""
    ending = re.sub(r"[^\w.-]", "_", unquote(urlsplit(url).path).rpartition("/")[2])[-60:]
    key = (sha256 or hashlib.sha256(url.encode()).hexdigest())[:16]
    entry = CacheEntry(folder / f"{key}-{ending}")
    try:
        if not ((sha256 or lasting) and entry.is_intact()):
            yield from _refresh(entry, url, name, sha256)
    except BaseException:
        entry.close()
        raise
    _in_use.entries[entry.path] = entry
    return entry.path


def _refresh(entry: CacheEntry, url: str, name: str, sha256: str | None) -> Job[None]:
    try:
        with entry.writing() as partial:
            yield from _fetch(url, name, partial)
            if sha256 and _digest(partial) != sha256:
                raise UserError(f"The download of {name} has the wrong checksum. Try again later.")
    except Unreachable:
        if not entry.is_intact():
            raise
        yield Notice(f"{name} cannot be reached, so its last download is used.")


class Unreachable(UserError):
    pass


def _fetch(url: str, name: str, path: Path) -> Job[None]:
    import requests

    # Some sites, such as Wikipedia, refuse a client that does not say what it is.
    headers = {"User-Agent": _user_agent()}
    too_large = UserError(
        f"{name} is over the limit of {LARGEST_DOWNLOAD >> 30} GB. Download it yourself."
    )
    try:
        with (
            requests.get(url, headers=headers, stream=True, timeout=STALL_SECONDS) as response,
            path.open("wb") as file,
        ):
            if not response.ok:
                raise UserError(
                    f"{name} answered {response.status_code} {response.reason}. Check the address."
                )
            length = response.headers.get("Content-Length", "")
            size = int(length) if length.isdecimal() else 0
            if size > LARGEST_DOWNLOAD:
                raise too_large
            for chunk in response.iter_content(1 << 18):
                file.write(chunk)
                if file.tell() > LARGEST_DOWNLOAD:
                    raise too_large
                yield Progress(f"Downloading {name}", min(1, file.tell() / size) if size else None)
    except requests.RequestException as error:
        # Its own message would repeat the address, password and all.
        cause = (
            "the download was cut off"
            if "IncompleteRead" in str(error)
            else "there is no connection"
        )
        cause = "it stalled" if "timed out" in str(error) else cause
        raise Unreachable(
            f"Cannot download {name}: {cause}. Check the network and try again."
        ) from None


def _user_agent() -> str:
    from importlib.metadata import version

    return f"rnnchat/{version('rnnchat')} (fetches one text at its user's request)"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
