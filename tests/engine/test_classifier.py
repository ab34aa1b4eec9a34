import csv
import io
import json
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from material import BAD, GOOD, code_blocks, reviews, run, write
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from rnnchat.engine import Placement, TrainSettings, export, load_classifier, train
from rnnchat.engine.models.features import Features
from rnnchat.engine.training.classify.folds import HELD_OUT, assign_folds

ODD = [
    "",
    " ",
    "SUPERB Film",
    "DÉLICIEUX",
    "🙂 dull",
    "정말 좋다",
    "warm<br />soup",
    "a\0b",
    "dull " * 900,
]
KINDS = [
    {},
    {"classifier": "recurrent", "cell": "gru", "layers": 2, "pooling": "last"},
    {"classifier": "mean"},
    {"tokenizer": "char"},
    {"tokenizer": "bpe"},
]


def fit(rows, **settings):
    settings = TrainSettings(**{"task": "classify", "epochs": 8, "seed": 0} | settings)
    return load_classifier(train(write("rows.jsonl", rows), settings).name)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_it_learns_and_every_runtime_agrees(trained, kind):
    model = load_classifier(trained("reviews", **kind))
    least = 0.75 if kind.get("classifier") == "mean" else 0.97
    assert model.evaluate(write("new.jsonl", reviews(200, seed=1))).accuracy > least
    together = model.probabilities(ODD)
    alone = np.concatenate([model.probabilities([text]) for text in ODD])
    on_torch = load_classifier(model.path, Placement(runtime="torch")).probabilities(ODD)
    exported = load_classifier(export(model.path).path).probabilities(ODD)
    for other in (alone, on_torch, exported):
        assert np.abs(other - together).max() < 1e-4


def test_stock_onnx_runtime_takes_raw_text(trained):
    model = load_classifier(trained("reviews"))
    path = export(model.path, "reviews.onnx").path
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    assert json.loads(session.get_modelmeta().custom_metadata_map["labels"]) == model.labels
    for texts in (ODD, [""]):
        (got,) = session.run(["probabilities"], {"text": np.array(texts, object)})
        assert np.abs(got - model.probabilities(texts)).max() < 1e-5
    script = write("label.py", code_blocks("docs/onnx.md", "python")[1])
    assert b"positive" in subprocess.check_output([sys.executable, script])


@given(st.text(st.sampled_from("aAéÉ가1 \t\n.,'’_-🙂\u00a0"), max_size=30))
def test_the_graph_tokenises_as_training_does(trained, text):
    from rnnchat.engine.graphs.text import text_graph
    from rnnchat.engine.models.features import token_grid
    from rnnchat.engine.runtimes.onnx_session import GraphRunner

    model = load_classifier(trained("reviews"))
    text = f"{text} Délicieux film"
    (ids,) = GraphRunner(text_graph(model.record)).run({"text": np.array([text], object)})
    assert ids.tolist() == token_grid([text], model.record, model.vocabulary).tolist()


def test_no_label_for_what_it_cannot_read(trained):
    model = load_classifier(trained("reviews"))
    verdicts = model.classify_many(["  ", "정말 재미있어요", "zxq wvu qqq", "superb"])
    assert [v.label for v in verdicts] == [None, None, None, "positive"]
    assert all(v.reason for v in verdicts[:3])


def test_the_explanation_finds_the_deciding_word(trained):
    verdict = load_classifier(trained("reviews")).classify("The soup was awful.", explain=True)
    assert max(verdict.words, key=lambda word: word.effect).text == "awful."


def test_sorted_imbalanced_labels_and_one_with_a_single_example():
    rows = [{"text": f"the {word} room", "label": "아주 좋음"} for word in GOOD * 40]
    rows += [{"text": f"the {word} room", "label": "Bad"} for word in BAD * 4]
    model = fit([*rows, {"text": "where is the station", "label": "question"}])
    said = model.classify_many(["the warm room", "the cold room", "where is the station"])
    assert [verdict.label for verdict in said] == ["아주 좋음", "Bad", "question"]


def test_probabilities_are_calibrated_on_noisy_labels():
    def noisy(seed):
        rows, flips = reviews(2000, seed), np.random.default_rng(seed).random(2000) < 0.2
        other = {"positive": "negative", "negative": "positive"}
        return [
            {
                "text": f"{row['text']} {seed}{at}",
                "label": other[row["label"]] if flip else row["label"],
            }
            for at, (row, flip) in enumerate(zip(rows, flips, strict=True))
        ]

    assert fit(noisy(0), epochs=3).evaluate(write("new.jsonl", noisy(1))).calibration_error < 0.07


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 150)), min_size=1, max_size=300))
def test_duplicates_stay_together_and_every_label_is_learned(rows):
    labels, texts = np.array(rows).T
    _, first, group = np.unique(texts, return_index=True, return_inverse=True)
    folds = assign_folds(labels, first[group], 0.2)
    assert all(len(set(folds[texts == text])) == 1 for text in texts)
    assert set(labels[folds != HELD_OUT]) == set(labels)


def test_eval_names_the_flag_for_other_labels(trained, rnnchat):
    rows = [row | {"label": int(row["label"] == "positive")} for row in reviews(20, seed=2)]
    command = "eval", write("a.jsonl", rows), "-m", trained("reviews")
    assert "--label-map" in rnnchat.error(*command)
    found = rnnchat.json(*command, "--label-map", "0=positive,1=negative")
    assert (found["accuracy"], found["confusion"]) == (0, [[0, 10], [10, 0]])
    assert "confident mistakes" in rnnchat(*command, "--label-map", "0=positive,1=negative")


def test_one_result_a_row_and_no_formulas(trained, rnnchat):
    lines = "=superb()\n\n\x1b[31mawful film\n"
    command = "classify", "-m", trained("reviews")
    found = rnnchat.lines(*command, "--file", write("a.txt", lines))
    assert [row["label"] for row in found] == ["positive", None, "negative"]
    _, out, _ = run(*command, "--csv", stdin=lines.encode())
    assert [row[0] for row in csv.reader(io.StringIO(out))][1:3] == ["'=superb()", ""]
    assert "\x1b" not in out


@pytest.mark.parametrize("source", ["vectors.vec", "hub"])
def test_pretrained_vectors_carry_over_to_unseen_words(tmp_path, source):
    words = [*GOOD, "splendid", *BAD, "dreadful"]
    table = np.random.default_rng(0).normal(0, 0.1, (len(words), 8)).astype(np.float32)
    table[:6, 0], table[6:, 0] = 2, -2
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, table, strict=True))
    write("vectors.vec", "12 8\n" + "".join(lines))
    tokenizer = Tokenizer(models.WordLevel({w: id for id, w in enumerate([*words, "?"])}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    write("hub/tokenizer.json", tokenizer.to_str())
    save_file(
        {"embeddings.word_embeddings.weight": np.pad(table, ((0, 1), (0, 0)))},
        "hub/model.safetensors",
    )
    rows = [row for row in reviews(300) if " not " not in row["text"]]
    model = fit(rows, preset="imdb-embeddings", embeddings=source, epochs=30)
    (tmp_path / "vectors.vec").unlink()
    said = model.classify_many(["The film was splendid.", "The film was dreadful."])
    assert [verdict.label for verdict in said] == ["positive", "negative"]


@pytest.mark.parametrize("tokenizer", ["word", "bpe"])
def test_starting_from_a_language_model(tokenizer):
    text = write("a.txt", " ".join(row["text"] for row in reviews()))
    base = train(text, TrainSettings(tokenizer=tokenizer, hidden=32, epochs=3, seed=0))
    model = fit(reviews(), from_=base.name)
    assert model.record.architecture.hidden == 32
    assert model.evaluate(write("new.jsonl", reviews(100, seed=1))).accuracy > 0.95


def test_any_table_size_tells_word_orders_apart(trained):
    record = load_classifier(trained("reviews", slots=1_000_003, epochs=1)).record
    slots = Features.of(np.array([[1, 5, 7, 2], [1, 6, 7, 2]]), record).slots
    assert slots[0, 2, 0] == slots[1, 2, 0] and slots[0, 2, 1] != slots[1, 2, 1]
