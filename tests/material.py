"""Made-up corpora, and ways to run the product."""

import json
import os
import random
import subprocess
import sys
from itertools import accumulate
from pathlib import Path

from rnnchat.engine import cells

ROOT = Path(__file__).parents[1]
RNNCHAT = [sys.executable, "-m", "rnnchat.tui"]
TOKENIZERS = ["char", "word", "bpe"]
CELLS = list(cells.CELLS)
GOOD = ["lovely", "superb", "warm", "clever", "délicieux"]
BAD = ["dull", "awful", "cold", "clumsy", "tedious"]


def story(sentences=600, seed=0):
    pick = random.Random(seed).choice
    who = ["The miller", "The mill's cat", "A sailor", "Her sister", "The sail maker"]
    did = ["saw", "sang to", "carried", "called", "didn't see"]
    what = ["the lantern", "the land", "a letter", "the last boat", "the “old” bell"]
    end = [". ", ". ", ", and slept.\n", "!\n"]
    return "".join(f"{pick(who)} {pick(did)} {pick(what)}{pick(end)}" for _ in range(sentences))


def korean_story(sentences=400):
    pick = random.Random(0).choice
    parts = ["소년이", "할머니가", "고양이가"], ["강을", "등불을", "편지를"], ["보았다.", "찾았다."]
    return " ".join(pick(words) for _ in range(sentences) for words in parts)


def play(turns=300):
    pick = random.Random(0).choice
    lines = story(turns).replace(". ", ".\n").splitlines()
    return "".join(f"{pick(['MILLER', 'SAILOR', 'NURSE'])}:\n{line}\n\n" for line in lines)


def reviews(count=400, seed=0):
    """Only word order tells "not dull but warm" from "not warm but dull"."""
    pick = random.Random(seed).choice
    forms = ["The {0} was {1}.", "The {0} was not {2} but {1}!", "Such a {1} {0}, really"]
    things = ["film", "plot", "soup", "room", "music", "ending", "service"]
    rows = []
    for number in range(count):
        own, other = (GOOD, BAD) if number % 2 else (BAD, GOOD)
        text = pick(forms).format(pick(things), pick(own), pick(other))
        rows.append({"text": text, "label": "positive" if number % 2 else "negative"})
    return rows


def write(path, content):
    """Text as it is, and rows as JSON Lines."""
    if not isinstance(content, str):
        content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return path


def write_parquet(path, rows):
    from arro3 import core, io

    def column(values):
        if isinstance(values[0], dict):
            parts = {key: column([value[key] for value in values]) for key in values[0]}
            fields = [core.Field(key, part.type) for key, part in parts.items()]
            return core.struct_array(list(parts.values()), fields=fields)
        if isinstance(values[0], list):
            ends = core.Array([0, *accumulate(map(len, values))], core.DataType.int32())
            return core.list_array(ends, column([item for value in values for item in value]))
        is_text = isinstance(values[0], str)
        return core.Array(values, core.DataType.string() if is_text else core.DataType.int64())

    columns = {key: column([row[key] for row in rows]) for key in rows[0]}
    io.write_parquet(core.Table.from_pydict(columns), path)


def spawn(*arguments, env=None, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    command = [*RNNCHAT, *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | (env or {}), **streams)


def run(*arguments, stdin=b"", **options):
    """Status, stdout and stderr of a real process."""
    process = spawn(*arguments, stdin=subprocess.PIPE, **options)
    out, err = process.communicate(stdin, timeout=120)
    assert b"Traceback" not in err and b"Unexpected" not in err, err.decode()
    return process.returncode, as_printed(out), as_printed(err)


def as_printed(output):
    """What rnnchat printed, the same on every system."""
    text = output.decode().replace(os.linesep, "\n")
    # Where Windows has no graphics driver, ONNX Runtime says so as it loads.
    return text.replace("Failed to create DXGI factory.\n", "")


def code_blocks(page, language):
    parts = (ROOT / page).read_text("utf-8").split("```")[1::2]
    return [part.partition("\n")[2] for part in parts if part.startswith(language + "\n")]
