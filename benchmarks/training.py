"""How soon training reaches a loss."""

import math
from pathlib import Path

import baselines
import torch
from common import (
    DATA,
    SHAKESPEARE,
    main,
    report,
    review_text,
    reviews,
    rnnchat,
    unit,
    write,
)

from rnnchat.engine import load

TRAIN, VALID = SHAKESPEARE, SHAKESPEARE.with_name("valid.txt")


def trained_loss(train: Path, valid: Path, budget: float, *flags: object) -> tuple[dict, dict]:
    run = rnnchat("train", train, "--time", budget, *flags)
    return run, rnnchat("eval", valid, "-m", run["name"], "--window", 256)


def ids_of(name: str, path: Path) -> torch.Tensor:
    """The baselines learn the same tokens as the model they are compared with."""
    vocabulary = load(name).core.vocabulary
    return torch.from_numpy(vocabulary.ids_of(vocabulary.split(path.read_text(encoding="utf-8"))))


def shape_of(run: dict) -> str:
    return rnnchat("models", run["name"])["description"]


def characters() -> None:
    for label, share in (("U/30", 1 / 30), ("U/3", 1 / 3), ("U/2", 1 / 2)):
        _characters(label, share)


def characters_long() -> None:
    _characters("4U", 4)


def _characters(label: str, share: float, *flags: str) -> None:
    run, result = trained_loss(TRAIN, VALID, share * unit(), "--tokenizer", "char", *flags)
    report("shakespeare", label, f"{run['seconds']:.1f} s", shape_of(run), f"{result['loss']:.4f}")


def gpu() -> None:
    if not torch.cuda.is_available():
        report("GPU", "skipped: there is none")
        return
    for budget in (10, 30):
        _characters(f"{budget} s on CUDA", budget / unit(), "--device", "cuda")


def _word_corpus() -> tuple[Path, Path]:
    rows = reviews("unlabelled")
    return review_text("words.txt", rows[-4300:]), review_text("held.txt", rows[-4500:-4300])


def words() -> None:
    train, valid = _word_corpus()
    for label, share in (("U/4", 0.25), ("U/2", 0.5), ("U", 1), ("4U", 4)):
        run, result = trained_loss(train, valid, share * unit(), "--tokenizer", "word")
        report("words", label, shape_of(run), f"perplexity {result['perplexity']:.1f}")


def plain_words() -> None:
    train, valid = _word_corpus()
    name = rnnchat("train", train, "--tokenizer", "word", "--time", 1)["name"]
    ids, held = ids_of(name, train), ids_of(name, valid)
    loss = baselines.word_loop(ids, held, len(load(name).record.vocabulary), epochs=6)
    report("plain word loop", f"{len(ids):,} tokens", f"perplexity {math.exp(loss):.1f}")


def cells() -> None:
    """The plain loop gets three times as long on the same shape."""
    for tokenizer in ("char", "word", "bpe"):
        for cell in ("lstm", "gru", "rnn"):
            flags = "--tokenizer", tokenizer, "--cell", cell, "--hidden", 128, "--layers", 1
            run, result = trained_loss(TRAIN, VALID, 3, *flags)
            shape = rnnchat("models", run["name"])
            model = baselines.PlainModel(
                cell, shape["vocabulary_size"], shape["embedding_size"], 128, 1
            )
            baselines.adam_loop(model, ids_of(run["name"], TRAIN), seconds=9)
            plain = baselines.loss_in_windows(model, ids_of(run["name"], VALID))
            report(tokenizer, cell, f"{result['loss']:.3f} in 3 s", f"{plain:.3f} in 9 s")


def defaults() -> None:
    _defaults(10)


def defaults_long() -> None:
    _defaults(300)


def _defaults(budget: int) -> None:
    """From nothing, on texts unlike Shakespeare. The last twentieth is the test."""
    for corpus in (
        DATA / "books" / "pride-and-prejudice.txt",
        DATA / "korean" / "novels.txt",
        review_text("reviews.txt", reviews("train")[::5]),
    ):
        text = rnnchat("corpus", corpus, "--dump")["text"]
        cut = len(text) * 19 // 20
        run, result = trained_loss(
            write("a.txt", text[:cut]), write("b.txt", text[cut:]), budget, "--from", "none"
        )
        took = f"{run['seconds']:.0f} s ({run['ended']})"
        report(corpus.name, took, shape_of(run), f"{result['bits_per_char']:.3f} bits/char")


if __name__ == "__main__":
    main(characters, characters_long, words, plain_words, cells)
    main(defaults, defaults_long, gpu)
