"""How fast corpora are read and tokenised, and in how much memory."""

import csv
import html
import io
import json
import subprocess
import time
from collections import deque
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path

import psutil
from common import RNNCHAT, SCRATCH, main, report, reviews, seconds, write

from rnnchat.engine import cache as stored
from rnnchat.engine import read_corpus
from rnnchat.engine.corpus.encoding import encode
from rnnchat.engine.corpus.reader import Reader
from rnnchat.engine.corpus.spool import Spool
from rnnchat.engine.jobs import finish
from rnnchat.engine.vocabulary import describe_tokenizer


@cache
def texts(megabytes: int) -> list[str]:
    return [row["text"].replace("<br />", " ") for row in reviews("unlabelled")][: 760 * megabytes]


def speed(label: str, path: Path, action: partial) -> None:
    size = path.stat().st_size / 1e6
    report(label, f"{size:.0f} MB", f"{size / seconds(action):.0f} MB/s")


def tokenise(path: Path, tokenizer: str) -> None:
    with closing(finish(Spool.read(Reader(path)))) as spool:
        finish(encode(spool, describe_tokenizer(tokenizer)))


def plain_text() -> None:
    tokenise(write("warm.txt", texts(5)[0]), "bpe")
    for megabytes in (5, 50):
        path = write("text.txt", "\n".join(texts(megabytes)))
        for tokenizer in ("char", "word", "bpe"):
            speed(f"{tokenizer}, fitting included", path, partial(tokenise, path, tokenizer))
        speed("again, from the cache", path, partial(tokenise, path, "bpe"))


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
            speed(ending, path, partial(deque, read_corpus(path), 0))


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
