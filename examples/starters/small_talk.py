"""Makes short dialogues from a file of small talk, as JSON Lines.

    python small_talk.py small-talk-english.toml 3000 > small-talk.jsonl

Public dialogue corpora start in the middle of a subject, and seldom hold what people first say to
a program. The lines of these files were written by a language model.
"""

import json
import random
import sys
import tomllib
from pathlib import Path

GREETED_SHARE, PARTED_SHARE, CASUAL_SHARE = 0.5, 0.25, 0.4
MOST_TOPICS = 4

Topic = dict[str, str]
"""`said` and `reply` hold choices between bars."""


def exchange(topic: Topic, casual: bool, pick: random.Random) -> list[str]:
    said, reply = (pick.choice(topic[part].split("|")).strip() for part in ("said", "reply"))
    if casual:  # As people type into a terminal.
        said = said.lower().rstrip(pick.choice([".!", ".!?"]))
    return [f"A: {said}", f"B: {reply}"]


def dialogue(talk: dict[str, list[Topic]], pick: random.Random) -> str:
    topics = pick.sample(talk["topic"], pick.randint(1, MOST_TOPICS))
    if pick.random() < GREETED_SHARE:
        topics.insert(0, pick.choice(talk["greeting"]))
    if pick.random() < PARTED_SHARE:
        topics.append(pick.choice(talk["parting"]))
    casual = pick.random() < CASUAL_SHARE
    return "\n".join(line for topic in topics for line in exchange(topic, casual, pick))


if __name__ == "__main__":
    talk, pick = tomllib.loads(Path(sys.argv[1]).read_text("utf-8")), random.Random(0)
    for _ in range(int(sys.argv[2])):
        print(json.dumps({"text": dialogue(talk, pick)}))
