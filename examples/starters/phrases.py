"""Sentences made of model-written phrases, to teach negation, "but" and everyday words."""

import random
import tomllib
from collections.abc import Iterator
from pathlib import Path

PHRASES = {
    name: [phrase.strip() for phrase in text.replace("\n", "|").split("|") if phrase.strip()]
    for name, text in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}
OTHER = {"positive": "negative", "negative": "positive"}


def pick(name: str) -> str:
    return random.choice(PHRASES[name])


def clause(label: str) -> str:
    thing, own, other = (
        pick("things"),
        pick(f"{label}_adjectives"),
        pick(f"{OTHER[label]}_adjectives"),
    )
    subject = random.choice([f"the {thing}", f"the {thing}", f"this {thing}", f"our {thing}", "it"])
    verb = random.choice(["was", "is", "were", "are"])
    degree = pick("degrees") + " " if random.random() < 0.4 else ""
    negation = random.choice([f"{verb}n't", f"{verb} {pick('negations')}"])
    forms = {
        f"{subject} {verb} {degree}{own}": 5,
        f"{subject} {verb} {own} and {pick(f'{label}_adjectives')}": 1,
        f"{degree}{own} {thing}": 2,
        f"{degree}{own}": 1,
        f"{subject} {negation} {other}": 3 if label == "negative" else 1.5,
        f"{pick('negations')} {other}": 0.7,
        pick(f"{label}_remarks").replace("_", subject): 8,
    }
    return random.choices(list(forms), list(forms.values()))[0]


def composed(count: int) -> Iterator[tuple[str, str]]:
    for number in range(count):
        label = ("positive", "negative")[number % 2]
        own, other = clause(label), clause(OTHER[label])
        forms = {
            own: 8,
            f"{pick('lead_ins')} {own}": 3,
            f"{own}{random.choice([' and', ',', '.', ', and'])} {clause(label)}": 3,
            f"{other}{random.choice([' but', ', but', ', but', ', yet', '. However,'])} {own}": 4,
            f"{random.choice(['although', 'even though', 'though'])} {other}, {own}": 0.7,
            f"{own}, {random.choice(['although', 'even though', 'even if'])} {other}": 0.5,
        }
        text = random.choices(list(forms), list(forms.values()))[0]
        yield text[0].upper() + text[1:] + random.choice([".", ".", ".", "!", ""]), label
