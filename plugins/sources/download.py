"""Fetches a file into the cache. A file gets its name only once it is whole."""

import hashlib
import re
import secrets
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ..errors import UserError
from ..events import Job, Notice, Progress

STALL_SECONDS = 30
LARGEST_DOWNLOAD = 5 << 30


def download(
    url: str, name: str, folder: Path, *, sha256: str | None = None, lasting: bool = False
) -> Job[Path]:
    """With a checksum or `lasting` it is fetched once; otherwise the copy serves when offline."""
    ending = re.sub(r"[^\w.-]", "_", unquote(urlsplit(url).path).rpartition("/")[2])[-60:]
    path = folder / f"{(sha256 or hashlib.sha256(url.encode()).hexdigest())[:16]}-{ending}"
    if path.exists() and (lasting or (sha256 and _digest(path) == sha256)):
        path.touch()
        return path
    folder.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}.partial")
    try:
        yield from _fetch(url, name, partial)
        if sha256 and _digest(partial) != sha256:
            raise UserError(f"The download of {name} has the wrong checksum. Try again later.")
        partial.replace(path)
    except Unreachable:
        if sha256 or not path.exists():
            raise
        yield Notice(f"{name} cannot be reached, so its last download is used.")
    finally:
        partial.unlink(missing_ok=True)
    return path


class Unreachable(UserError):
    pass


def _fetch(url: str, name: str, path: Path) -> Job[None]:
    import requests

    too_large = UserError(
        f"{name} is over the limit of {LARGEST_DOWNLOAD >> 30} GB. Download it yourself."
    )
    try:
        with (
            requests.get(url, stream=True, timeout=STALL_SECONDS) as response,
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


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
