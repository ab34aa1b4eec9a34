"""Which model a run starts from, and what a base of one's own can use."""

import inspect
import json
import random
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import pytest
from material import korean_story, story, write

from rnnchat.engine import Sampling, TrainSettings, load, train
from rnnchat.engine.corpus.reader import Reader
from rnnchat.engine.corpus.spool import Spool
from rnnchat.engine.models.file import ModelFile
from rnnchat.engine.system.jobs import finish
from rnnchat.engine.training.base import pick_base

DIARY = """I woke up late, and there was no tea in the house. We walked to the market with the dog,
but it had closed at noon. My sister said that she would bring bread from town if I cooked for her.
They are all coming on Sunday, so I have to think about what you can make with rice. It is not much.
"""
OTHER_LANGUAGES = [
    "Je me suis levé tard, et il n'y avait plus de café à la maison. On a pris le bus.\n",
    "Ich bin spät aufgestanden, und es war kein Kaffee im Haus. Was will er also in der Stadt?\n",
    "Ik was laat op en er is geen koffie in huis. We liepen met de hond naar de markt, of niet.\n",
    "今日は遅く起きて、家にコーヒーがなかった。 犬と 市場まで 歩いた。 もう 閉まっていた。\n",
]
TUNE = "X:1\nT:The Mill and the Bell\nM:6/8\nK:G\n|:GAB c2d|e2d B2G|A3 B3:|\n\n"


def base_of(text, **settings):
    spool = finish(Spool.read(Reader(write("a.txt", text))))
    picked = pick_base(spool, TrainSettings(**settings))
    return picked and picked.stem


def test_everyday_prose_starts_from_its_starter():
    assert base_of(DIARY * 20) == "english"
    assert base_of(korean_story()) == "korean"
    assert base_of("".join(f"Ann: {line}\nBo: Yes.\n" for line in DIARY.splitlines() * 20))
    assert base_of(" ".join(topics["naming"].split())) == "english"


def test_all_else_starts_from_nothing():
    pick = random.Random(0).sample
    titles = "\n".join(" ".join(pick(DIARY.replace(".", "").split(), 3)) for _ in range(400))
    code = inspect.getsource(json.decoder), inspect.getsource(random)
    for text in [DIARY, titles, TUNE * 100, *code, *(line * 100 for line in OTHER_LANGUAGES)]:
        assert base_of(text) is None, text[:50]


@pytest.mark.parametrize(
    "option",
    [{"cell": "lstm"}, {"hidden": 64}, {"tokenizer": "bpe"}, {"task": "classify"}],
    ids=str,
)
def test_an_option_that_fixes_the_network_starts_from_nothing(option):
    assert base_of(DIARY * 20, **option) is None


def test_train_names_its_base_and_from_none_has_none(rnnchat):
    write("a.txt", DIARY * 11)
    tuned = rnnchat.json("train", "a.txt", "--epochs", 0.5)
    assert tuned["from"] == "english" and load("english").record.credits[0] in rnnchat.err
    assert rnnchat.json("train", "a.txt", "--epochs", 0.5, "--from", "none")["from"] is None


def test_samples_of_a_few_tuned_documents_do_not_begin_as_the_starters_dialogues():
    rows = [{"text": f"Day {day}. {DIARY * 3}"} for day in range(4)]
    model = load(train(write("a.jsonl", rows), TrainSettings(epochs=3, seed=0)).name)
    samples = model.samples("", Sampling(length=8, seed=0), 100)
    assert sum(sample.startswith("A:") for sample in samples) <= 3


def test_samples_of_one_tuned_document_do_not_either():
    done = train(write("a.txt", DIARY * 12), TrainSettings(epochs=1, seed=0))
    samples = load(done.name).samples("", Sampling(length=8, seed=0), 100)
    assert done.base == "english" and sum(text.startswith("A:") for text in samples) <= 3


def test_more_time_gives_the_same_tuned_model(trained):
    base, text = trained(tokenizer="word", hidden=192, epochs=1), write("a.txt", story(150, seed=3))
    short, long = (train(text, TrainSettings(from_=base, time=t, seed=0)) for t in ("1h", "9h"))
    assert (short.ended, short.steps) == ("overfit", long.steps)
    assert short.train_loss == pytest.approx(long.train_loss, rel=0.01)


def test_the_reported_loss_is_that_of_the_int8_file():
    valid = write("valid.txt", story(20, seed=1))
    settings = TrainSettings(hidden=96, epochs=2, valid=str(valid), seed=0)
    full = train(write("a.txt", story()), settings)
    small = train("a.txt", settings.model_copy(update={"int8": True}))
    assert Path(small.path).stat().st_size < Path(full.path).stat().st_size / 3
    assert small.valid_loss != full.valid_loss
    assert small.valid_loss == pytest.approx(load(small.name).evaluate(valid).loss, rel=0.01)


def test_a_language_model_starts_from_given_vectors():
    words = ["miller", "sailor", "saw", "carried"]
    rows = ["1 0 0 0", "1 0 0 0.1", "0 1 0 0", "0 1 0.1 0"]
    write("vectors.txt", "".join(f"{w} {row}\n" for w, row in zip(words, rows, strict=True)))
    settings = {"tokenizer": "word", "embedding_size": 4, "hidden": 8, "epochs": 0.2}
    done = train(write("a.txt", story()), TrainSettings(embeddings="vectors.txt", **settings))
    file = ModelFile.open(Path(done.path))
    table = file.weights()["embedding.weight"][[file.record.vocabulary.index(w) for w in words]]
    assert np.allclose(table / table[0, 0], np.loadtxt(rows), atol=0.05)
