"""Model files and exports are shared, so their vocabularies keep secrets out."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from material import reviews, story, write

from rnnchat.engine import Sampling, TrainSettings, export, load, load_classifier, train
from rnnchat.engine.corpus.numbering import number_corpus
from rnnchat.engine.corpus.spool import Spool
from rnnchat.engine.corpus.withholding import PRIVATE, WITHHELD, RowWatch, TwoRowRule, first_copies
from rnnchat.engine.models.file import ModelFile, save_model
from rnnchat.engine.models.vocabulary import describe_tokenizer
from rnnchat.engine.system.jobs import finish
from rnnchat.plugins import Document

CONTACTS = ["ann.lee@example.org", "4111111111111111", "010-1234-5678", "(555)123-4567"]
SECRET = "Swordfish swordfish swordfish SWORDFISH 秘密"


def words_in(path):
    record = ModelFile.open(Path(path)).record
    return json.dumps([record.vocabulary, record.tokenizer.state], ensure_ascii=False).lower()


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"tokenizer": "word:min_count=1,marks=attached"},
        {"tokenizer": "bpe:merges=500"},
        {"tokenizer": "char"},
        {"preset": "imdb-gru", "hidden": 8, "embedding_size": 8},
    ],
    ids=str,
)
def test_a_classifier_keeps_no_word_of_a_single_row(given):
    copies = [SECRET, SECRET, f"  {SECRET.lower()}"]
    texts = [*copies, *(f"{start} {' '.join(CONTACTS)}" for start in ("Call", "Write to"))]
    rows = reviews(100) + [{"text": text, "label": "negative"} for text in texts]
    settings = TrainSettings(task="classify", epochs=0.2, seed=0, **given)
    path = train(write("a.jsonl", rows), settings).path
    kept = words_in(path)
    assert not any(part in kept for part in ["word", "fish", "秘", *CONTACTS])
    assert "superb" in kept or given == {"tokenizer": "char"}
    if not given:
        exported = Path(export(path).path).read_bytes()
        assert not any(secret.encode() in exported for secret in ["swordfish", *CONTACTS])


def test_a_handful_of_rows_is_still_learned():
    said = {"Loved it": "up", "Wonderful acting": "up", "So boring": "down", "Terrible": "down"}
    rows = [{"text": text, "label": label} for text, label in said.items()]
    done = train(write("a.jsonl", rows), TrainSettings(task="classify", epochs=20, seed=0))
    verdicts = load_classifier(done.name).classify_many(said)
    assert [verdict.label for verdict in verdicts] == list(said.values())
    assert done.train_accuracy == 1 and "boring" not in words_in(done.path)


@pytest.mark.parametrize("tokenizer", ["word", "word:marks=attached", "bpe:merges=500"])
def test_a_language_model_keeps_no_address_or_long_number(tokenizer):
    text = story(40) + f"In 1984, write to {' or '.join(CONTACTS)} today.\n" * 20
    done = train(write("a.txt", text), TrainSettings(tokenizer=tokenizer, epochs=3, hidden=16))
    kept = words_in(done.path)
    assert "1984" in kept and not any(contact in kept for contact in CONTACTS)
    assert "withheld" not in load(done.name).sample("write to", Sampling(temperature=3, seed=0))


def test_nor_does_one_inherit_them_from_its_base(trained, tmp_path):
    base = ModelFile.open(Path(trained(tokenizer="word")))
    tokens = [*base.record.vocabulary[:-1], CONTACTS[1]]
    record = base.record.model_copy(update={"vocabulary": tokens})
    save_model(tmp_path / "old.safetensors", record, base.weights())
    settings = TrainSettings(from_="old.safetensors", epochs=0.1)
    path = train(write("a.txt", story(50)), settings).path
    assert CONTACTS[1] not in words_in(path)
    assert load(path).record.vocabulary[: len(tokens) - 1] == tokens[:-1]


def test_everyday_tokens_are_not_private():
    assert not any(map(PRIVATE.search, ["2026", "3.14159", "12:30", "@ann", "a@b", "100,000"]))


@given(st.lists(st.lists(st.integers(2, 9), max_size=4), min_size=1), st.integers(1, 9))
def test_tokens_of_two_different_rows_are_found_wherever_the_blocks_end(rows, block):
    originals = np.array([rows.index(row) for row in rows])
    ids, watch = np.array([id for row in rows for id in (1, *row)]), RowWatch(originals, 1)
    for at in range(0, len(ids), block):
        watch.see(ids[at : at + block], 10)
    distinct = set(map(tuple, rows))
    expected = [sum(id in row for row in distinct) > 1 for id in range(2, 10)]
    assert watch.shared[2:].tolist() == expected


@pytest.mark.parametrize("tokenizer", ["word", "bpe:merges=40"])
def test_a_run_of_the_first_release_keeps_its_ids_but_not_its_secrets(tokenizer):
    texts = ["a zebra a zebra किताब", "a 12345678 b", "b 12345678 a a"]
    spool = finish(Spool.read(map(Document, texts)))
    rule = TwoRowRule(first_copies(spool), keeps_ids=True)
    notes = finish(number_corpus(spool, describe_tokenizer(tokenizer), rule=rule)).notes
    spool.close()
    assert notes["withheld"] and not any("1234567" in token for token in notes["vocabulary"])
    if tokenizer == "word":  # By falling count. It cut the Hindi word into five.
        assert notes["vocabulary"][3:] == ["a", WITHHELD, WITHHELD, "b", *[WITHHELD] * 5]
    else:
        assert ["1", "2"] in notes["state"]["merges"] or [" ", "1"] in notes["state"]["merges"]
