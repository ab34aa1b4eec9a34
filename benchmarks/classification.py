"""Accuracy on the official test files, beside fastText, and the speed of `classify --file`."""

import re
import time
from pathlib import Path

import torch
from common import DATA, command_seconds, main, report, rnnchat, rows_of, seconds, unit, write

from rnnchat.engine.models.features import Features, token_grid
from rnnchat.engine.models.file import ModelFile
from rnnchat.engine.models.vocabulary import Vocabulary
from rnnchat.engine.networks.classifier import ClassifierNetwork

SETS = {
    "imdb": (DATA / "imdb" / "train.jsonl.xz", DATA / "imdb" / "test.jsonl.xz"),
    "nsmc": (DATA / "nsmc" / "train.tsv.xz", DATA / "nsmc" / "test.tsv.xz"),
}
FASTTEXT = {
    "imdb": {"epoch": 25, "lr": 0.5, "wordNgrams": 2, "dim": 50},
    "nsmc": {"epoch": 5, "lr": 0.3, "wordNgrams": 2, "dim": 50, "minn": 1, "maxn": 4},
}


def measure(corpus: str, label: str, *flags: object) -> str:
    train, test = SETS[corpus]
    run = rnnchat("train", train, "--task", "classify", *flags)
    result, size = rnnchat("eval", test, "-m", run["name"]), Path(run["path"]).stat().st_size
    figures = f"{result['accuracy']:.2%}", f"ECE {result['calibration_error']:.3f}"
    report(corpus, label, f"{run['seconds']:.0f} s", *figures, f"{size / 1e6:.1f} MB")
    return run["path"]


def accuracy() -> None:
    measure("nsmc", "2U", "--time", 2 * unit())
    _speed(measure("imdb", "2U", "--time", 2 * unit()))


def against_fasttext() -> None:
    try:
        import fasttext
    except ImportError:
        report("fastText", "skipped: pip install '.[benchmarks]'")
        return
    for corpus, files in SETS.items():
        paths = []
        for number, file in enumerate(files):
            rows = sorted(rows_of(file), key=hash)
            words = (re.findall(r"\w+|[^\w\s]", text.lower()) for text, _ in rows)
            lines = (f"__label__{r[1]} {' '.join(w)}\n" for r, w in zip(rows, words, strict=True))
            paths.append(str(write(f"fasttext-{number}.txt", "".join(lines))))
        started = time.perf_counter()
        threads = torch.get_num_threads()
        model = fasttext.train_supervised(paths[0], verbose=0, thread=threads, **FASTTEXT[corpus])
        took = time.perf_counter() - started
        report(corpus, "fastText", f"{took:.0f} s", f"{model.test(paths[1])[1]:.2%}")
        measure(corpus, "in fastText's time", "--time", took)


def transfer() -> None:
    vectors = "--embeddings", "sentence-transformers/all-MiniLM-L6-v2"
    measure("imdb", "pretrained vectors", *vectors, "--time", "4m")


def _speed(path: str) -> None:
    """The plain loop tokenises in Python and runs the same network on batches of 64 in order."""
    texts = [text for text, _ in rows_of(SETS["imdb"][1])]
    file = write("texts.txt", "".join(text.replace("\n", "<br />") + "\n" for text in texts))
    own = len(texts) / command_seconds("classify", "--file", file, "-m", path)
    model = ModelFile.open(Path(path))
    network, vocabulary = ClassifierNetwork(model.record).eval(), Vocabulary.of(model.record)
    network.load(model.weights())

    @torch.no_grad()
    def plain_loop() -> None:
        for at in range(0, 5000, 64):
            grid = token_grid(texts[::5][at : at + 64], model.record, vocabulary)
            network(Features.of(grid, model.record)).softmax(dim=1).tolist()

    plain = 5000 / seconds(plain_loop)
    report("classify --file", f"{own:,.0f} reviews/s", f"plain {plain:,.0f}", f"{own / plain:.1f}x")


if __name__ == "__main__":
    main(accuracy, against_fasttext, transfer)
