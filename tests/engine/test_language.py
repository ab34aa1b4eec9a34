import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from material import TOKENIZERS, story, write

from rnnchat.engine import Conversation, Sampling, TrainSettings, load, train
from rnnchat.plugins import softmax


def following(model, ids):
    runtime = model.core.runtime
    logits, _ = runtime.run(np.array([[1, *ids]]).T, runtime.zero_state(1))
    return softmax(logits[-1, 0]).astype(float)


def brute_force(model, settled, typed):
    """Walks every token path of any weight, one at a time."""
    tokens, words, total = model.record.vocabulary, defaultdict(float), 0.0
    start = model.core.vocabulary.ids_of(model.core.vocabulary.split(settled)).tolist()
    paths = [([], "", 1.0)]
    while paths:
        ids, text, mass = paths.pop()
        for id, chance in enumerate(following(model, start + ids) * mass):
            longer = text + (tokens[id] if id > 2 else "#")
            if not longer.startswith(typed[: len(longer)]):
                continue
            total += chance * (len(text) < len(typed) <= len(longer))
            rest = longer[len(typed) :]
            word = rest.lstrip(" ")
            if word.isalpha() or not word:
                paths += [([*ids, id], longer, chance)] * int(chance > 1e-6)
            elif word[0].isalpha():
                words[rest.rstrip("#. ") if word[-1] in "#. " else text[len(typed) :]] += chance
    return {word: mass / (total or 1) for word, mass in words.items()}


@pytest.mark.parametrize("tokenizer", ["char", "bpe:merges=4"])
def test_next_words_match_brute_force(tokenizer):
    words = np.random.default_rng(0).choice(["a", "ab", "abb", "ba", "b", "bab."], 3000)
    settings = TrainSettings(tokenizer=tokenizer, hidden=16, epochs=10, seed=0)
    model = load(train(write("a.txt", " ".join(words)), settings).name)
    for settled, typed in [("ba", " a"), ("ab ba", " "), ("a", " ba")]:
        truth = brute_force(model, settled, typed)
        found = model.next(settled + typed, 4, memory=False)
        assert [p.text for p in found] == sorted(truth, key=truth.get, reverse=True)[:4]
        for prediction in found:
            assert prediction.probability == pytest.approx(truth[prediction.text], rel=0.01)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_next_completes_a_word_or_starts_one(trained, tokenizer):
    model = load(trained(tokenizer=tokenizer, epochs=20))
    assert model.next("A sailor saw the lante")[0].text == "rn"
    assert model.next("A sailor saw the last")[0].text == " boat"
    assert model.next("A sailor saw the last ")[0].text == "boat"
    assert sum(p.probability for p in model.next("A sailor ", 50)) <= 1 + 1e-4


def test_samples_follow_the_model(trained):
    model = load(trained())
    drawn = Counter(model.samples("A sailor ", Sampling(length=1, temperature=1, seed=0), 4000))
    for token in model.next("A sailor ", 3, tokens=True):
        assert drawn[token.text] / 4000 == pytest.approx(token.probability, abs=0.03)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(prompt=st.text(max_size=20), length=st.integers(1, 80), seed=st.integers(0, 99))
def test_any_prompt_gives_clean_repeatable_text(trained, tokenizer, prompt, length, seed):
    model = load(trained(tokenizer=tokenizer))
    sampling = Sampling(length=length, temperature=5, seed=seed)
    text = model.sample(prompt, sampling)
    assert len(text) <= length and "<" not in text
    assert text == model.sample(prompt, sampling)
    assert all(0 < p.probability <= 1.001 for p in model.next(prompt, 3))


def test_stop_text_cuts_the_same_sample(trained):
    model = load(trained())
    whole = model.sample("", Sampling(seed=3))
    assert 480 < len(whole) <= 500
    assert model.sample("", Sampling(seed=3, stop=["the l"])) == whole.partition("the l")[0]


def test_no_repeat_breaks_a_greedy_loop(trained):
    text = load(trained()).sample("", Sampling(temperature=0, no_repeat_ngram=20))
    assert len({text[at : at + 20] for at in range(len(text) - 19)}) == len(text) - 19


def test_score_and_eval_agree_with_single_steps(trained):
    model, text = load(trained()), story(3, seed=5)
    ids = model.core.vocabulary.ids_of(list(text)).tolist()
    nats = -sum(math.log(following(model, ids[:at])[id]) for at, id in enumerate(ids))
    assert model.score(text).log_probability == pytest.approx(-nats, rel=1e-4)
    whole = model.evaluate(write("a.txt", text))
    assert (whole.tokens, whole.loss) == (len(text), pytest.approx(nats / len(text), rel=1e-4))


def test_eval_windows_start_from_the_zero_state(trained):
    model, text = load(trained()), story(3, seed=5)
    ids, runtime, nats = (
        np.append(1, model.core.vocabulary.ids_of(list(text))),
        model.core.runtime,
        0,
    )
    for at in range(0, len(text), 7):
        run = ids[at : at + 8]
        chances = softmax(runtime.run(run[:-1, None], runtime.zero_state(1))[0][:, 0])
        nats -= np.log(chances[np.arange(len(run) - 1), run[1:]]).sum()
    assert model.evaluate(write("a.txt", text), window=7).loss == pytest.approx(
        nats / len(text), 1e-4
    )


def test_text_that_looks_special_is_text():
    train(write("a.txt", "a </s> b <unk> c " * 30), TrainSettings(tokenizer="word:marks=attached"))
    assert load().sample("a", Sampling(temperature=0, length=15)) == " </s> b <unk> c"


def test_a_play_answers_with_one_turn_and_remembers(trained):
    talk = Conversation(load(trained("play", epochs=20)), speaker="NURSE")
    reply = talk.say("Who called?", Sampling(seed=0))
    assert reply.startswith("NURSE:\n") and reply[7:] and "\n\n" not in reply
    talk.say("And then?")
    assert talk.turns[1].before is talk.turns[0].after is not None
    talk.undo()
    assert talk.bookmark is talk.turns[0].after


@pytest.mark.parametrize("seed", range(5))
def test_an_open_sentence_is_answered_by_someone_else(seed):
    talk = Conversation(load("shakespeare"))
    name, _, words = talk.say("ROMEO: good morrow and", Sampling(seed=seed)).partition(":\n")
    assert name != "ROMEO" and "\n" not in name and words
