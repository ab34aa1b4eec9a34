"""Next words with memory, and the measures of a model."""

import math
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from material import ROOT, TOKENIZERS, story, write

from rnnchat.engine import Conversation, TrainSettings, load, train
from rnnchat.engine.language.memory import Memory
from rnnchat.engine.language.spelling import Extras, Speller
from rnnchat.engine.language.token_memory import remember
from rnnchat.engine.models.record import Special
from rnnchat.engine.models.vocabulary import Vocabulary
from rnnchat.plugins.tokenizers import Word
from rnnchat.plugins.words import WORD

STORED = ROOT / "tests" / "stored" / "version-1"
VISIT = "A sailor called Zorblax. The miller saw the land. Her sister sang to"


@pytest.fixture(scope="module")
def models(trained):
    return {tokenizer: load(trained(tokenizer=tokenizer)) for tokenizer in TOKENIZERS}


def texts(predictions):
    return [prediction.text for prediction in predictions]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_a_name_from_two_sentences_ago_is_offered(models, tokenizer):
    model = models[tokenizer]
    assert " Zorblax" in texts(model.next(VISIT))
    assert "Zorblax" in texts(model.next(VISIT + " "))
    assert texts(model.next(VISIT + " Zo"))[0] == "rblax"
    assert "Zorblax" not in texts(model.next(VISIT + " ", 100, memory=False))


def test_no_memory_gives_the_network_alone(rnnchat):
    arguments = "next", VISIT, "-m", STORED / "word.safetensors"
    assert "Zorblax" in rnnchat(*arguments)
    assert "Zorblax" not in rnnchat(*arguments, "--no-memory")


def test_the_panel_remembers_earlier_turns(models):
    talk = Conversation(models["word"])
    talk.say("A sailor called Zorblax.")
    assert texts(talk.predict("Her sister saw Z", 3))[0] == "orblax"
    assert "orblax" not in texts(talk.predict("Her sister saw Z", 3, memory=False))
    talk.undo()
    assert "orblax" not in texts(talk.predict("Her sister saw Z", 3))


PROMPTS = st.lists(st.sampled_from(["the", " ", " ", "la", "nd", "Zo", ".", "\n", "'", " A sail"]))


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(prompt=PROMPTS.map("".join))
def test_probabilities_never_add_up_to_more_than_one(models, tokenizer, prompt):
    chances = [prediction.probability for prediction in models[tokenizer].next(prompt * 2, 10)]
    assert sum(chances) <= 1.0001 and chances == sorted(chances, reverse=True)


@given(PROMPTS.map("".join), st.floats(0, 1))
def test_memory_only_moves_probability(prompt, capitals):
    memory = Memory(prompt * 3)
    for blend in (memory.current(capitals), memory.following(capitals)):
        assert blend.network + sum(blend.words.values()) == pytest.approx(1)


@given(st.lists(st.integers(0, 2), min_size=1, max_size=30), st.sampled_from([1, 4, 2000]))
def test_remembered_tokens_sum_to_one(ids, characters_per_token):
    uniform = np.full(len(ids), math.log(1 / 3))
    logs = [remember(uniform, np.array([*ids, id]), characters_per_token)[-1] for id in range(3)]
    assert np.exp(logs).sum() == pytest.approx(1)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_a_key_reads_little_and_changes_nothing(trained, tokenizer, monkeypatch):
    model, fresh = load(trained(tokenizer=tokenizer)), load(trained(tokenizer=tokenizer))
    prompt, steps, run = story(60), [], model.core.runtime.run
    model.next(prompt)
    monkeypatch.setattr(model.core.runtime, "run", lambda t, s: steps.append(len(t)) or run(t, s))
    for typed in ("T", "Th", "The", "The ", "The m", "The", "Th"):
        found = model.next(prompt + typed, 3)
    assert max(steps) <= 64
    assert [p.probability for p in found] == pytest.approx(
        [p.probability for p in fresh.next(prompt + "Th", 3)], rel=1e-3
    )


def test_an_empty_prompt_gives_first_words():
    speakers = texts(load("shakespeare").next("", 8))
    assert all(len(word) > 3 and word[0].isupper() for word in speakers)
    assert texts(load(STORED / "char.safetensors").next("", 2)) == ["The", "Her"]


@pytest.mark.parametrize("tokenizer", ["char", "word", "bpe:merges=8"])
def test_hindi_words_are_offered_whole(tokenizer):
    settings = TrainSettings(tokenizer=tokenizer, hidden=32, epochs=40, seed=0)
    model = load(train(write("a.txt", "यह किताब बहुत अच्छी है। " * 40), settings).name)
    for prompt, word in [("यह ", "किताब"), ("यह क", "िताब"), ("यह किताब बहुत अच्छी", " है")]:
        assert texts(model.next(prompt, 1, memory=False)) == [word]


def test_gibberish_is_dear_for_every_tokenizer(models):
    gibberish = "xqzvkwprtlg hjkqwzmmf pzzqk"
    for model in models.values():
        assert 6 < model.score(gibberish).bits_per_char < 30
        evaluation = model.evaluate(write("a.txt", gibberish))
        assert evaluation.bits_per_char == pytest.approx(model.score(gibberish).bits_per_char, 1e-4)
        nats = -model.score(gibberish).log_probability
        assert evaluation.loss == pytest.approx(nats / evaluation.tokens, 1e-4)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_known_text_costs_only_its_tokens(models, tokenizer):
    score = models[tokenizer].score(text := story(5, seed=3))
    assert score.spelling_bits == 0
    assert score.bits_per_char == pytest.approx(-score.log_probability / math.log(2) / len(text))


def test_spellings_sum_to_at_most_one():
    speller = Speller(Vocabulary(Word(), ["<unk>", "<s>", "</s>", "a", "ab", "bb"], Special()))
    words = [""]
    for word in words:
        words += [word + letter for letter in "ab"] if len(word) < 9 else []
    assert 0.7 < sum(2 ** -speller.bits(word) for word in words) <= 1


@pytest.mark.parametrize(
    ("tokenizer", "choices"),
    [(Word(lowercase=True), ["cat ", "Cat "]), (Word(marks="none"), ["cat ", "cat, "])],
)
def test_what_a_tokenizer_drops_is_paid_for(tokenizer, choices):
    """Each word hides the toss of a coin, which no code gives for much less than a bit."""
    text = "".join(np.random.default_rng(0).choice(choices, 1000)) + "cat"
    vocabulary = Vocabulary(tokenizer, ["<unk>", "<s>", "</s>", "cat"], Special())
    assert 990 < Extras(Speller(vocabulary)).bits(text, vocabulary.split(text)) < 1100


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_memory_lowers_the_loss_only_on_request(models, tokenizer):
    corpus = write("a.txt", "the bell carried Her cat and called A land. " * 20)
    alone, helped = (models[tokenizer].evaluate(corpus, memory=on) for on in (False, True))
    assert helped.bits_per_char < alone.bits_per_char / 2
    assert models[tokenizer].evaluate(corpus) == alone


@pytest.mark.parametrize("memory", [False, True])
def test_typing_agrees_with_next(rnnchat, models, memory):
    model, text = models["bpe"], f"{VISIT} Zorblax. " + story(4, seed=9).strip()
    seen = Counter()
    for word in re.finditer(WORD, text):
        for at in range(*word.span()):
            offers = texts(model.next(text[:at], 3, memory=memory))
            if text[at : word.end()] in offers:
                seen.update(top1=offers[0] == word[0] and at == word.start())
                seen.update(top3=at == word.start(), saved=word.end() - at - 1)
                break
        seen.update(words=1)
    flags = ["--typing", "--memory"] if memory else ["--typing"]
    result = rnnchat.json("eval", write("a.txt", text), "-m", model.path, *flags)
    assert result["top1"] == pytest.approx(seen["top1"] / seen["words"])
    assert result["top3"] == pytest.approx(seen["top3"] / seen["words"])
    assert result["keystrokes_saved"] == pytest.approx(seen["saved"] / word.end())


def test_eval_leads_with_bits_and_refuses_typing_for_a_classifier(rnnchat):
    corpus = write("a.txt", story(3))
    assert rnnchat("eval", corpus, "-m", STORED / "bpe.safetensors").startswith("bits per char")
    message = rnnchat.error("eval", corpus, "-m", STORED / "classifier.safetensors", "--typing")
    assert "--typing is for language models" in message
