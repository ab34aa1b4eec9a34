"""Classifiers on awkward data: repeats, many labels, no signal, strange labels, long texts."""

import random

import numpy as np
import pytest
from material import BAD, GOOD, reviews, write

from rnnchat.engine import Placement, TrainSettings, export, load_classifier, train
from rnnchat.engine.runtimes import piecewise_classifier
from rnnchat.engine.training.classify.folds import HELD_OUT, assign_folds
from rnnchat.plugins import Notice


def fit(rows, events=None, **given):
    settings = TrainSettings(**{"task": "classify", "epochs": 2, "seed": 0} | given)
    on_event = None if events is None else events.append
    return train(write("rows.jsonl", rows), settings, on_event=on_event)


def notices(events):
    return " ".join(event.text for event in events if isinstance(event, Notice))


@pytest.mark.parametrize("tokenizer", [None, "word"])
def test_a_few_short_answers_with_noisy_labels_do_not_diverge(tokenizer):
    pick = random.Random(0)
    answers = {"yes": "up", "yes sure": "up", "sure": "up", "no": "down", "no way": "down"}
    texts = pick.choices(list(answers), k=400)
    rows = [
        {
            "text": text,
            "label": answers[text] if pick.random() < 0.8 else pick.choice(["up", "down"]),
        }
        for text in texts
    ]
    done = fit(rows, tokenizer=tokenizer, epochs=10)
    said = load_classifier(done.name).classify_many(answers)
    assert done.ended == "budget" and done.train_loss < 0.6
    assert [verdict.label for verdict in said] == list(answers.values())
    assert all(0.7 < verdict.probability < 0.99 for verdict in said)


def test_rare_labels_beside_common_endings_do_not_diverge():
    pick = random.Random(0)
    endings = {"statement": "습니다", "question": "습니까", "order": "하세요", "aside": "네요"}
    labels = pick.choices(list(endings), [50, 40, 8, 2], k=300)
    words = ["오늘", "날씨가", "내일", "메일을", "회의", "확인", "거실", "불을", "정말", "빨리"]
    rows = [
        {"text": " ".join(pick.sample(words, 4)) + endings[label], "label": label}
        for label in labels
    ]
    assert fit(rows).valid_accuracy > 0.9


@pytest.mark.parametrize("count", [77, 400])
def test_many_labels_are_learned(count):
    pick = random.Random(0)

    def rows(each):
        return [
            {"text": f"about topic{at} {pick.choice(GOOD)} {pick.choice(BAD)}", "label": f"l{at}"}
            for at in list(range(count)) * each
        ]

    done = fit(rows(4), epochs=0.1)
    model = load_classifier(done.name)
    assert done.valid_accuracy > 0.9
    assert model.evaluate(write("new.jsonl", rows(1))).accuracy > 0.9


def test_labels_with_few_rows_are_held_out_in_turn():
    labels = np.repeat(np.arange(100), 3)
    assert (assign_folds(labels, np.arange(300), 0.1) == HELD_OUT).sum() == 30


def test_much_repeated_texts_are_never_held_out():
    originals = np.arange(400) % 20
    assert (assign_folds(originals % 2, originals, 0.1) != HELD_OUT).all()


def test_the_majority_baseline_is_given_and_a_model_no_better_is_told_so(rnnchat):
    pick = random.Random(0)
    rows = [
        {"text": " ".join(pick.choices(GOOD + BAD, k=6)), "label": "common" if at % 5 else "rare"}
        for at in range(500)
    ]
    options = "--task", "classify", "--epochs", 2, "--seed", 0
    done = rnnchat.json("train", write("a.jsonl", rows), *options)
    assert done["majority_baseline"] == pytest.approx(0.8, abs=0.02)
    assert "no better than always giving the commonest label" in rnnchat.err
    training = load_classifier(done["name"]).record.training
    assert training.majority_baseline == done["majority_baseline"]
    assert "Majority baseline" in rnnchat("train", write("b.jsonl", reviews()), *options)
    assert "no better" not in rnnchat.err


def test_eval_counts_a_label_that_the_model_lacks_as_wrong(trained, rnnchat):
    rows = [{"text": "The film was superb.", "label": " POSITIVE"}] * 3
    rows += [{"text": "The film was a film.", "label": "neutral"}]
    command = "-m", trained("reviews")
    found = rnnchat.json("eval", write("a.jsonl", rows), *command)
    assert (found["accuracy"], found["count"]) == (0.75, 4)
    assert found["unknown_labels"] == {"neutral": 1} and "neutral (1)" in rnnchat.err
    assert found["mistakes"][0]["label"] == "neutral"
    assert "--label-map" in rnnchat.error("eval", write("b.jsonl", rows + rows[3:] * 3), *command)


def test_valid_counts_a_label_that_training_lacks_as_wrong():
    rows, events = [*reviews(30, seed=1), *[{"text": "A film.", "label": "neutral"}] * 10], []
    done = fit(reviews(), events, valid=str(write("valid.jsonl", rows)))
    assert done.valid_accuracy == load_classifier(done.name).evaluate("valid.jsonl").accuracy
    assert 0.7 < done.valid_accuracy <= 0.75 and "neutral (10)" in notices(events)


def test_hindi_words_reach_the_graph_whole():
    things, ends = ["किताब", "खाना", "गाना", "सेवा", "फ़िल्म"], ["है", "थी", "लगी", "रही"]
    words = {"अच्छी": "up", "बढ़िया": "up", "बेकार": "down", "बुरी": "down"}
    rows = [
        {"text": f"यह {thing} {word} {end}।", "label": label}
        for thing in things
        for end in ends
        for word, label in words.items()
    ]
    model = load_classifier(fit(rows).name)
    assert set(words) < set(model.record.vocabulary)
    texts = [f"वह सेवा बहुत {word} है।" for word in words]
    for opened in (model, load_classifier(export(model.path).path)):
        assert [verdict.label for verdict in opened.classify_many(texts)] == list(words.values())


@pytest.mark.parametrize("runtime", ["onnx", "torch"])
@pytest.mark.parametrize(
    "kind",
    [
        {},
        {"classifier": "recurrent", "cell": "gru", "layers": 2, "pooling": "last"},
        {"classifier": "mean"},
        {"tokenizer": "char"},
        {"tokenizer": "bpe"},
    ],
    ids=str,
)
def test_a_long_text_read_in_pieces_gets_the_result_of_the_whole(
    trained, monkeypatch, kind, runtime
):
    model = load_classifier(trained("reviews", **kind), Placement(runtime=runtime))
    prose = " ".join(row["text"] for row in reviews(12, seed=3))
    texts = [prose, prose.replace(" ", "<br />"), prose.replace(" ", ","), "\n" * 200]
    whole = model.probabilities(texts)
    monkeypatch.setattr("rnnchat.engine.classify.model.LONGEST_WHOLE_TEXT", 100)
    monkeypatch.setattr(piecewise_classifier, "PIECE_CHARACTERS", 60)
    monkeypatch.setattr(piecewise_classifier, "PIECE_TOKENS", 7)
    assert np.log(model.probabilities(texts)) == pytest.approx(np.log(whole), abs=2e-3)


def test_no_run_of_a_long_text_is_too_long_for_cudnn(trained, monkeypatch):
    from rnnchat.engine.runtimes.onnx_session import GraphRunner

    model, run, steps = load_classifier(trained("reviews", tokenizer="char")), GraphRunner.run, []

    def watched(self, inputs):
        steps.append(len(inputs["inputs"]) if "inputs" in inputs else len(inputs["text"][0]))
        return run(self, inputs)

    monkeypatch.setattr(GraphRunner, "run", watched)
    assert model.classify("The film was superb. " * 4000).label == "positive"
    assert max(steps) <= 65_535 < sum(steps)


def test_the_net_reads_ratios_that_have_not_seen_its_row(monkeypatch):
    from rnnchat.engine.training.classify.evidence import Evidence

    made, tabulate = [], Evidence.tabulate
    monkeypatch.setattr(Evidence, "tabulate", lambda self: made.append(self))
    rows = [*reviews(60), *[{"text": "秘", "label": "positive"}] * 9]
    record = load_classifier(fit(rows, epochs=0.1, tokenizer="char").name).record
    (evidence,) = made
    folds, slots = np.arange(10), np.full((10, 1, 1), record.special.unknown)
    worked_out = evidence.unseen(folds, slots)
    tabulate(evidence)
    assert evidence.unseen(folds, slots).equal(worked_out)
    # Only those rows have an unknown character, and they share a fold.
    assert (worked_out == 0).sum() == 1 and (worked_out > 1).sum() == 9
