"""Default training on about 100 KB: its bits, its next words, and whether it sounds like the text.

More folders with `train.jsonl` and `test.jsonl` can be named on the command line.
"""

import json
import re
import sys
from pathlib import Path

from common import DATA, SCRATCH, report, write

from rnnchat.engine import LanguageModel, Sampling, TrainSettings, load, load_classifier, train
from rnnchat.engine import read_corpus as read
from rnnchat.plugins.words import WORD

WORDS, PROMPT_CHARACTERS = 2_000, 2_000
REVIEWS = 1_040  # About 100 KB.
SAMPLES, SAMPLE_CHARACTERS = 150, 200


def top_three(model: LanguageModel, texts: list[str]) -> float:
    """As `eval --typing --memory` counts it, without trying each letter."""
    words = [(text, word) for text in texts for word in re.finditer(WORD, text)]
    words, hits = words[:: 1 + len(words) // WORDS], 0
    for text, word in words:
        start = max(0, word.start() - PROMPT_CHARACTERS)
        prompt = text[start - start % PROMPT_CHARACTERS : word.start()]
        offers = model.next(prompt, 3, so_far=text[start : word.start()])
        hits += word[0] in [offer.text for offer in offers]
    return hits / len(words)


def drift(model: LanguageModel, own: list[str], unseen: list[str]) -> tuple[float, float]:
    """The share of samples that a classifier takes for the base's, and of real unseen parts."""
    sampling = Sampling(length=SAMPLE_CHARACTERS, seed=0)

    def parts(texts: list[str]) -> list[str]:
        size = SAMPLE_CHARACTERS
        return [text[at : at + size] for text in texts for at in range(0, len(text), size)][
            :SAMPLES
        ]

    rows = [
        (text, "base") for text in load(model.record.training.base).samples("", sampling, SAMPLES)
    ]
    rows += [(text, "own") for text in parts(own)]
    judge = load_classifier(train(rows, TrainSettings(task="classify")).name)
    base = judge.labels.index("base")
    judged = (
        judge.probabilities(texts)
        for texts in (model.samples("", sampling, SAMPLES), parts(unseen))
    )
    samples, real = (float((chances.argmax(axis=1) == base).mean()) for chances in judged)
    return samples, real


def measure(folder: Path) -> None:
    own, unseen = (
        [row.text for row in read(folder / f"{part}.jsonl")] for part in ("train", "test")
    )
    trained = train(folder / "train.jsonl", TrainSettings(seed=0))
    model = load(trained.name)
    bits, drifted = model.evaluate(unseen).bits_per_char, drift(model, own, unseen)
    figures = f"{bits:.3f} bits", f"top-3 {top_three(model, unseen):.1%}"
    report(
        folder.name,
        f"{trained.seconds:.0f} s",
        *figures,
        "like the base: {:.0%} ({:.0%})".format(*drifted),
    )


def korean_reviews() -> Path:
    """The starter read the training file of these reviews, so both parts are of the test file."""
    rows = read(DATA / "sentiment" / "ko-shopping" / "test.jsonl.xz")
    lines = [json.dumps({"text": row.text}) + "\n" for row in rows]
    (SCRATCH / "ko-reviews").mkdir()
    write("ko-reviews/train.jsonl", "".join(lines[:REVIEWS]))
    write("ko-reviews/test.jsonl", "".join(lines[REVIEWS : REVIEWS + REVIEWS // 4]))
    return SCRATCH / "ko-reviews"


if __name__ == "__main__":
    named = list(map(Path, sys.argv[1:]))
    for folder in named or [*sorted((DATA / "small").iterdir()), korean_reviews()]:
        measure(folder)
