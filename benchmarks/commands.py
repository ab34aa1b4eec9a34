"""Seconds for each command on a small and a large input, through every interface that has it.

The CLI is a whole process. The chat, Python and the server are already running, with the starter
loaded once before, as they are when someone uses them. Name commands to time only those.
"""

import json
import os
import select
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from chat import IDLE, WORKING, Terminal, chat
from common import DATA, SCRATCH, command_seconds, report, rows_of, seconds, write
from few_rows import saved
from server import serving

from rnnchat import engine
from rnnchat.engine import Finder, Sampling, TrainSettings, load, load_classifier, read_corpus

# The chat has finished once it has drawn nothing for this long.
QUIET_SECONDS = 0.3
SENTIMENT = "english-sentiment"


@dataclass(frozen=True)
class Case:
    label: str
    command: tuple[object, ...]
    in_python: Callable[[], object]
    request: tuple[str, dict[str, object]] | None = None


def language_cases(size: str, text: str, corpus: Path) -> Iterator[Case]:
    model, with_model = load("english"), ("-m", "english")
    sentences = len(text) // 100
    yield Case(
        f"next, {size}",
        ("next", text, *with_model),
        lambda: load("english").next(text),
        ("next", {"model": "english", "prompt": text}),
    )
    yield Case(
        f"sample --sentences, {size}",
        ("sample", "It was", "--sentences", sentences, "--seed", 0, *with_model),
        lambda: model.sample("It was", Sampling(sentences=sentences, seed=0)),
    )
    for option in ("memory", "typing"):
        yield Case(
            f"eval --{option}, {size}",
            ("eval", corpus, f"--{option}", *with_model),
            lambda option=option: model.evaluate(corpus, **{option: True}),
        )
    yield Case(f"inside, {size}", ("inside", text, *with_model), lambda: model.inside(text))
    yield Case(
        f"inside --find, {size}",
        ("inside", text, "--find", "word", *with_model),
        lambda: Finder(model.inside(text)).find("word"),
    )
    yield Case(
        f"compare models, {size}",
        ("compare", corpus, *with_model, "-m", "shakespeare"),
        lambda: engine.compare(corpus, models=["english", "shakespeare"]),
    )
    yield Case(f"corpus, {size}", ("corpus", corpus), lambda: list(read_corpus(corpus)))


def table_cases(size: str, rows: list[tuple[str, str]]) -> Iterator[Case]:
    table, texts = saved(size, rows), [text for text, _ in rows]
    request = ("classify", {"model": SENTIMENT, "input": texts}) if len(rows) <= 1000 else None
    for ending in ("csv", "xlsx"):
        output = "-o", SCRATCH / f"labelled.{ending}", "--force"
        yield Case(
            f"classify -o {ending}, {size}",
            ("classify", "--file", table, "-m", SENTIMENT, *output),
            lambda: load_classifier(SENTIMENT).classify_many(texts),
            request,
        )


def training_cases(rows: list[tuple[str, str]]) -> Iterator[Case]:
    few, blank = saved("few", rows[:300]), [(text, "") for text, _ in rows[300:3300]]
    for label, table, base in (
        ("300 rows", few, None),
        ("3,000 rows", saved("more", rows[:3000]), None),
        ("300 rows and 3,000 unlabelled", saved("blank", rows[:300] + blank), None),
        ("300 rows from a starter", few, SENTIMENT),
    ):
        settings = TrainSettings(task="classify", from_=base)
        flags = ("--from", base) if base else ()
        yield Case(
            f"train, {label}",
            ("train", table, "--task", "classify", *flags),
            lambda table=table, settings=settings: engine.train(table, settings),
        )


def model_cases(size: str, name: str) -> Iterator[Case]:
    word = "e" if name == "shakespeare" else "happy"
    yield Case(f"similar, {size}", ("similar", word, "-m", name), lambda: load(name).similar(word))
    for label, file, flags in (("a page", "page.html", ()), ("--js", "model.onnx", ("--js",))):
        path = SCRATCH / file
        yield Case(
            f"export {label}, {size}",
            ("export", name, "-o", path, "--force", *flags),
            lambda path=path, js=bool(flags): engine.export(name, path, javascript=js, force=True),
        )


def cases() -> Iterator[Case]:
    book = next(iter(read_corpus(DATA / "books" / "pride-and-prejudice.txt"))).text[10_000:]
    line = " ".join(book.replace('"', "").split())
    rows = rows_of(DATA / "sentiment" / "goemotions-sentiment" / "train.jsonl.xz")
    yield from language_cases("small", line[:200], write("small.txt", book[:5_000]))
    yield from language_cases("large", line[:2_000], write("large.txt", book[:100_000]))
    yield from table_cases("small", rows[:300])
    yield from table_cases("large", rows[:20_000])
    yield from training_cases(rows)
    yield from model_cases("small", "shakespeare")
    yield from model_cases("large", "english")


def in_chat(terminal: Terminal, command: tuple[object, ...]) -> float:
    """From Enter to the last thing drawn. The line is pasted before the clock starts."""
    words = [str(word) for word in command]
    line = " ".join(f'"{word}"' if " " in word else shlex.quote(word) for word in words)
    os.write(terminal.descriptor, b"/clear\r")
    terminal.rest(QUIET_SECONDS)
    os.write(terminal.descriptor, f"\x1b[200~/{line}\x1b[201~".encode())
    terminal.rest(2 * QUIET_SECONDS)
    if command[0] == "train":  # It runs in the background, so the chat looks idle.
        return terminal.type("\r", "Saved ")
    os.write(terminal.descriptor, b"\r")
    started = ended = time.perf_counter()
    drawn = b""
    while True:
        is_working = drawn.rfind(f"· {WORKING}".encode()) > drawn.rfind(IDLE.encode())
        if select.select([terminal.descriptor], [], [], QUIET_SECONDS)[0]:
            drawn += os.read(terminal.descriptor, 1 << 16)
            ended = time.perf_counter()
        elif not is_working:
            return ended - started


def served(address: str, path: str, body: dict[str, object]) -> float:
    def ask() -> None:
        link.request("POST", f"/v1/{path}", json.dumps(body))
        answer = link.getresponse()
        if answer.read() and answer.status != 200:
            raise SystemExit(f"The server answered {path} with {answer.status}.")

    with closing(HTTPConnection(address)) as link:
        return seconds(ask, repeats=3)


def measure(wanted: list[str]) -> None:
    report("command", "CLI", "chat", "Python", "server")
    with chat("english") as terminal, serving("english", SENTIMENT) as (address, _):
        terminal.type("", "%")
        for case in cases():
            if wanted and case.command[0] not in wanted:
                continue
            times = [
                command_seconds(*case.command, repeats=1),
                in_chat(terminal, case.command),
                seconds(case.in_python),
                *([served(address, *case.request)] if case.request else []),
            ]
            report(case.label, *(f"{took:.2f}" for took in times))


if __name__ == "__main__":
    measure(sys.argv[1:])
