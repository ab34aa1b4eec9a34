"""Each preset, and the defaults on the same data."""

from pathlib import Path

from common import DATA, SHAKESPEARE, main, report, rnnchat

ALICE = DATA / "books" / "alice.html"
# What to train on, what to measure on, and the figure. Alice's preset holds nothing out.
TASKS: dict[str, tuple[Path, Path, str]] = {
    "alice": (ALICE, ALICE, "bits_per_char"),
    "shakespeare": (SHAKESPEARE, SHAKESPEARE.with_name("valid.txt"), "loss"),
    "imdb": (DATA / "imdb" / "train.jsonl.xz", DATA / "imdb" / "test.jsonl.xz", "accuracy"),
}


def measure(task: str, *flags: object) -> None:
    corpus, test, key = TASKS[task]
    run = rnnchat("train", corpus, *flags)
    result = rnnchat("eval", test, "-m", run["name"])
    report(task, " ".join(map(str, flags)), f"{run['seconds']:.0f} s", f"{key} {result[key]:.4f}")


def presets() -> None:
    measure("shakespeare", "--preset", "shakespeare-char", "--epochs", 10)
    for preset in ("imdb-gru", "imdb-embeddings", "shakespeare-char", "alice-word"):
        measure(preset.partition("-")[0], "--preset", preset)


def defaults() -> None:
    measure("alice", "--from", "none")
    measure("shakespeare", "--from", "none")
    measure("imdb", "--task", "classify")


if __name__ == "__main__":
    main(presets, defaults)
