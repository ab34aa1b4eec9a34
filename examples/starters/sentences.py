"""Writes the English sentiment starter's corpus: short sentences, all of them model-labelled.

Usage: python sentences.py IMDB_UNLABELLED OUTPUT.jsonl    (needs `transformers`)
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from phrases import composed
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

from rnnchat.engine import read_corpus

WRITER = "openai-community/gpt2"
JUDGE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
FROM_FILMS, ROUNDS, ROWS, NEW_TOKENS, SURE = 45_000, 110, 192, 24, 0.97
FILM_TALK = re.compile(r"\b(film|movie|act(or|ress|ing)|direct|scene|plot|character|script)", re.I)

PLACES = "restaurant|pizza place|sushi bar|cafe|buffet|steakhouse|diner|hotel|Thai place|bakery"
THINGS = "phone|headset|charger|phone case|blender|laptop|camera|speaker|jacket|vacuum|keyboard"
OPENINGS = (
    "The|The|I|I|It|This|We|My|Very|Not|They|Great|If you|After|What a|Don't|Do not|I would|"
    "I will|I was|I have|I can't|Overall,|Unfortunately,|Also,|The quality|The price|The service"
)
OWN_OPENINGS = {
    PLACES: "The food|The staff|Our waiter|The chicken|The portions|We waited|The menu|The fries",
    THINGS: "The battery|The sound|It works|It fits|It broke|The buttons|I bought|The design",
}


def split(text: str) -> list[str]:
    parts = re.findall(r"[A-Z][^.!?\n]*[.!?]+", text)
    return [part for part in parts if 2 <= len(part.split()) <= 20]


def from_films(corpus: str) -> list[str]:
    """Short sentences that could be about anything, with few names in them."""
    found = {part for review in read_corpus(corpus) for part in split(review.text)}
    general = (s for s in found if len(s) < 75 and not FILM_TALK.search(s))
    usable = sorted(s for s in general if not re.search(r"[\d\"()]| [A-Z][a-z]", s))
    return random.sample(usable, min(FROM_FILMS, len(usable)))


@torch.no_grad()
def written() -> Iterator[str]:
    """What a language model writes under the heading of a review."""
    tokenizer = AutoTokenizer.from_pretrained(WRITER)
    model = AutoModelForCausalLM.from_pretrained(WRITER, dtype=torch.bfloat16)
    for number in range(ROUNDS * 4):
        kinds = (PLACES, THINGS)[number % 2]
        opening = random.choice(f"{OPENINGS}|{OWN_OPENINGS[kinds]}".split("|"))
        verdict = random.choice(
            ["1 star. Terrible", "2 stars. Bad", "5 stars. Excellent", "5 stars. Good"]
        )
        heading = f"Customer review: {verdict} {random.choice(kinds.split('|'))}.\n\n{opening}"
        output = model(**tokenizer(heading, return_tensors="pt"))
        cache, logits = output.past_key_values, output.logits[:, -1].expand(ROWS // 4, -1)
        cache.batch_repeat_interleave(ROWS // 4)
        columns = []
        for _ in range(NEW_TOKENS):
            best, ids = logits.float().topk(60)
            columns.append(ids.gather(1, torch.multinomial((best / 0.9).softmax(1), 1)))
            logits = model(columns[-1], past_key_values=cache).logits[:, -1]
        for text in tokenizer.batch_decode(torch.cat(columns, dim=1)):
            yield from split((opening + text).partition("\n")[0].partition("<|")[0])


@torch.no_grad()
def judged(sentences: list[str]) -> Iterator[tuple[str, str]]:
    tokenizer = AutoTokenizer.from_pretrained(JUDGE)
    model = AutoModelForSequenceClassification.from_pretrained(JUDGE, dtype=torch.bfloat16)
    sentences = sorted(set(sentences), key=lambda sentence: (len(sentence), sentence))
    for at in range(0, len(sentences), 128):
        batch = sentences[at : at + 128]
        logits = model(**tokenizer(batch, padding=True, return_tensors="pt")).logits
        for sentence, chance in zip(batch, logits.float().softmax(1)[:, 1].tolist(), strict=True):
            if max(chance, 1 - chance) > SURE:
                yield sentence, "positive" if chance > 0.5 else "negative"


if __name__ == "__main__":
    random.seed(0)
    torch.manual_seed(0)
    rows = [*judged([*from_films(sys.argv[1]), *written()]), *composed(40_000)]
    random.shuffle(rows)
    lines = (json.dumps({"text": text, "label": label}) + "\n" for text, label in rows)
    Path(sys.argv[2]).write_text("".join(lines), encoding="utf-8")
