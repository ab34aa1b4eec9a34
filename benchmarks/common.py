"""What the benchmarks share: the data, the unit of time, the CLI and the report."""

import json
import lzma
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(os.environ.get("RNNCHAT_DATA", Path(__file__).parents[2] / "shared" / "data"))
_scratch = tempfile.TemporaryDirectory(prefix="rnnchat-benchmark-")
SCRATCH = Path(_scratch.name)
SHAKESPEARE = DATA / "shakespeare" / "train.txt"
RNNCHAT = [sys.executable, "-m", "rnnchat.tui"]

os.environ["RNNCHAT_HOME"] = str(SCRATCH / "home")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def rnnchat(*arguments: object) -> dict[str, Any]:
    """The final result of a command."""
    done = subprocess.run([*RNNCHAT, *map(str, arguments), "--json"], capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode())
    return json.loads(done.stdout.splitlines()[-1])


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return sorted(times)[len(times) // 2]


def command_seconds(*arguments: object, repeats: int = 3) -> float:
    command = [*RNNCHAT, *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, capture_output=True, check=True), repeats)


@cache
def unit() -> float:
    """U: the seconds that this machine takes for nanoGPT's CPU recipe."""
    from baselines import transformer_seconds

    measured = 10 * transformer_seconds(steps=200)
    report("U", f"{measured:.1f} s")
    return measured


def report(*cells: object) -> None:
    """One row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def rows_of(corpus: Path) -> list[tuple[str, str]]:
    from rnnchat.engine import read_corpus

    return [(document.text, str(document.label)) for document in read_corpus(corpus)]


def reviews(split: str) -> list[dict[str, str]]:
    with lzma.open(DATA / "imdb" / f"{split}.jsonl.xz", "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def write(name: str, text: str) -> Path:
    (SCRATCH / name).write_text(text, encoding="utf-8")
    return SCRATCH / name


def review_text(name: str, rows: list[dict[str, str]]) -> Path:
    return write(name, "".join(row["text"].replace("<br />", "\n") + "\n" for row in rows))


def main(*parts: Callable[[], None]) -> None:
    """Run the parts named on the command line, or else all."""
    for part in parts:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
