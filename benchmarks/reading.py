"""How fast corpora are read and tokenised, and in how much memory."""

import csv
import html
import io
import json
import subprocess
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from statistics import median

import psutil
from common import RNNCHAT, SCRATCH, main, report, reviews, seconds, write

from rnnchat.engine import read_corpus
from rnnchat.engine.corpus.numbering import number_corpus
from rnnchat.engine.corpus.reader import Reader
from rnnchat.engine.corpus.spool import Spool
from rnnchat.engine.models.record import Special, TokenizerRecord
from rnnchat.engine.models.vocabulary import (
    SPECIAL_TOKENS,
    Vocabulary,
    describe_tokenizer,
    restore_tokenizer,
)
from rnnchat.engine.system import cache as stored
from rnnchat.engine.system.jobs import finish


@cache
def texts(megabytes: int) -> list[str]:
    return [row["text"].replace("<br />", " ") for row in reviews("unlabelled")][: 760 * megabytes]


def speed(label: str, path: Path, action: Callable[[], object], cached: bool = False) -> None:
    """The median of three."""
    times = []
    for _ in range(3):
        if not cached:
            stored.clear()
        times.append(seconds(action))
    size = path.stat().st_size / 1e6
    report(label, f"{size:.0f} MB", f"{size / median(times):.1f} MB/s")


def tokenise(path: Path, tokenizer: TokenizerRecord, fitted: bool = False) -> TokenizerRecord:
    """Returns the tokenizer as it was fitted."""
    known = Vocabulary(restore_tokenizer(tokenizer), list(SPECIAL_TOKENS), Special())
    with closing(finish(Spool.read(Reader(path)))) as spool:
        tokens = finish(number_corpus(spool, tokenizer, known if fitted else None))
    return tokenizer.model_copy(update={"state": tokens.notes["state"]})


def plain_text() -> None:
    char, word, bpe = map(describe_tokenizer, ("char", "word", "bpe"))
    fitted = tokenise(write("other.txt", "\n".join(texts(60)[-3000:])), bpe)
    for megabytes in (5, 50):
        path = write("text.txt", "\n".join(texts(megabytes)))
        speed("char", path, partial(tokenise, path, char))
        speed("word", path, partial(tokenise, path, word))
        speed("bpe, once fitted", path, partial(tokenise, path, fitted, True))
        speed("again, from the cache", path, partial(tokenise, path, fitted, True), cached=True)


def read(path: Path) -> None:
    deque(read_corpus(path), 0)


def tables() -> None:
    for megabytes in (5, 50):
        rows = [("text", "label"), *((t, str(at % 2)) for at, t in enumerate(texts(megabytes)))]
        buffer = io.StringIO()
        csv.writer(buffer).writerows(rows)
        contents = {
            "csv": buffer.getvalue(),
            "tsv": "".join(f"{text.expandtabs()}\t{label}\n" for text, label in rows),
            "jsonl": "".join(json.dumps({"text": t, "label": x}) + "\n" for t, x in rows[1:]),
            "html": "".join(f"<p>{html.escape(text)}</p>\n" for text, _ in rows),
        }
        for ending, content in contents.items():
            path = write(f"table.{ending}", content)
            speed(ending, path, partial(read, path))


def memory() -> None:
    for task, sizes in (("lm", (50, 500, 2000)), ("classify", (50, 500))):
        for megabytes in sizes:
            _memory(task, megabytes)


def _memory(task: str, megabytes: int) -> None:
    path = SCRATCH / "large.txt"
    marks = ["", ""] if task == "lm" else ["__label__a ", "__label__b "]
    with path.open("w", encoding="utf-8") as file:
        for copy in range(megabytes // 50):
            file.writelines(f"{marks[at % 2]}{copy} {t}\n" for at, t in enumerate(texts(50)))
    command = [*RNNCHAT, "train", str(path), "--task", task, "--time", "10"]
    peak, started = 0, time.perf_counter()
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    took = f"{time.perf_counter() - started:.0f} s in all, status {process.returncode}"
    report(task, f"{megabytes} MB", f"peak {peak / 1e9:.2f} GB", took)
    stored.clear()


if __name__ == "__main__":
    main(plain_text, tables, memory)
