"""Each preset beside the defaults on the same data."""

from pathlib import Path

from common import DATA, SHAKESPEARE, main, report, rnnchat


def beside(preset: str, corpus: Path, test: Path, key: str, *defaults: object) -> None:
    for label, flags in ((preset, ("--preset", preset)), ("defaults", defaults)):
        if label == preset or defaults:
            run = rnnchat("train", corpus, *flags)
            result = rnnchat("eval", test, "-m", run["name"])
            report(label, f"{run['seconds']:.0f} s", f"{key} {result[key]:.4f}")


def alice() -> None:
    """Nothing is held out, so this is on the training text."""
    page = DATA / "books" / "alice.html"
    beside("alice-word", page, page, "bits_per_char", "--task", "lm")


def shakespeare() -> None:
    valid = SHAKESPEARE.with_name("valid.txt")
    run = rnnchat("train", SHAKESPEARE, "--preset", "shakespeare-char", "--epochs", 10)
    report(
        "shakespeare-char, epoch 10",
        f"loss {rnnchat('eval', valid, '-m', run['name'])['loss']:.4f}",
    )
    beside("shakespeare-char", SHAKESPEARE, valid, "loss", "--task", "lm")


def imdb() -> None:
    files = DATA / "imdb" / "train.jsonl.xz", DATA / "imdb" / "test.jsonl.xz"
    beside("imdb-gru", *files, "accuracy", "--task", "classify")
    beside("imdb-embeddings", *files, "accuracy")


if __name__ == "__main__":
    main(alice, shakespeare, imdb)
