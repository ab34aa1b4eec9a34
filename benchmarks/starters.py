"""How often a starter picks the true reply among ten, in dialogues that it never read.

The nine others are true replies to other lines, and the score is the one that the chat picks by.
Chance is 10%. Set RNNCHAT_MODEL to measure another model in a starter's place.
"""

import json
import lzma
import os
import random
import time
from collections.abc import Iterator

from common import DATA, main, report

from rnnchat.engine import Conversation, Sampling, load
from rnnchat.engine.language.replies import fit

CHOICES = 10
EXCHANGES = 500
TIMED_REPLIES = 20
# The Korean starter's training left out every twentieth pair, counting from the first.
HELD_OUT_EVERY = 20


def dialogues(name: str) -> Iterator[list[str]]:
    """Each as its turns, without the speakers' labels."""
    with lzma.open(DATA / "pretrain" / f"{name}.jsonl.xz", "rt", encoding="utf-8") as file:
        for row in file:
            yield [line.partition(": ")[2] for line in json.loads(row)["text"].split("\n")]


def measure(starter: str, exchanges: list[list[str]]) -> None:
    model, pick = load(os.environ.get("RNNCHAT_MODEL", starter)), random.Random(0)
    exchanges = pick.sample(exchanges, min(EXCHANGES, len(exchanges)))
    replies = sorted({reply for _, reply in exchanges})
    hits = 0
    for line, reply in exchanges:
        others = pick.sample([other for other in replies if other != reply], CHOICES - 1)
        talk = Conversation(model)
        scores = fit(model.core, talk.cue(talk.begin(line)), [*others, reply])
        if scores[-1] > scores[:-1].max():
            hits += 1
    started = time.perf_counter()
    for line, _ in exchanges[:TIMED_REPLIES]:
        Conversation(model).say(line, Sampling(seed=0))
    milliseconds = 1000 * (time.perf_counter() - started) / TIMED_REPLIES
    share = f"{hits / len(exchanges):.1%} of {len(exchanges)}"
    report(model.name, f"true reply among {CHOICES}: {share}", f"{milliseconds:.0f} ms a reply")


def english() -> None:
    """One exchange from anywhere in each dialogue. The even dialogues: the odd were for tuning."""
    pick, exchanges = random.Random(0), []
    for turns in list(dialogues("en/sa-topical-chat"))[::2]:
        at = pick.randrange(len(turns) - 1)
        exchanges.append(turns[at : at + 2])
    measure("english", exchanges)


def korean() -> None:
    held_out = list(dialogues("ko/chatbot-pairs"))[::HELD_OUT_EVERY]
    measure("korean", [turns[:2] for turns in held_out])


if __name__ == "__main__":
    main(english, korean)
