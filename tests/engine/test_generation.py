"""The generation loop, and where a text begins and ends."""

import os
import re
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from material import ROOT, TOKENIZERS, run, spawn, story, write

from rnnchat.engine import Conversation, Sampling, TrainSettings, UserError, load, train
from rnnchat.engine.language import frames
from rnnchat.engine.language.sentences import sentence_ends
from rnnchat.tui.commands import piped

STORED = ROOT / "tests" / "stored" / "version-1"
NAMES = ["Al", "Bea", "Cyril", "Dorothea", "Evangeline", "Flo", "Gwendolyn", "Hugo"]


def plain_loop(model, prompt, steps, temperature, seed):
    core, random = model.core, np.random.default_rng(seed).spawn(1)[0]
    ids = [model.record.special.start, *core.vocabulary.ids_of(core.vocabulary.split(prompt))]
    inputs, state = ids, core.runtime.zero_state(1)
    for _ in range(steps):
        logits, state = core.runtime.run(np.array(inputs)[:, None], state)
        scores = logits[-1, 0] / temperature
        scores[model.record.special.ids] = -np.inf
        inputs = [np.argmax(scores - np.log(-np.log(random.random(len(scores), np.float32))))]
        ids = ids + inputs
    return core.tokenizer.join([core.vocabulary.tokens[id] for id in ids[1:]])


@pytest.fixture(scope="module")
def models(trained):
    return {tokenizer: load(trained(tokenizer=tokenizer)) for tokenizer in TOKENIZERS}


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RNNCHAT_HOME", str(folder))
        settings = TrainSettings(hidden=32, epochs=40, seed=0)
        return load(train(write(folder / "names.txt", "\n".join(NAMES * 30)), settings).path)


@pytest.mark.parametrize("frame_seconds", [0, 0.016, 1000])
@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_the_fast_loop_writes_what_a_plain_one_does(models, tokenizer, frame_seconds, monkeypatch):
    monkeypatch.setattr(frames, "FRAME_SECONDS", frame_seconds)
    text = models[tokenizer].sample("A sailor", Sampling(length=200, temperature=1.5, seed=7))
    assert len(text) > 160
    assert plain_loop(models[tokenizer], "A sailor", 200, 1.5, 7).startswith("A sailor" + text)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(length=st.integers(30, 300), seed=st.integers(0, 99))
def test_a_sample_ends_on_a_whole_word(models, tokenizer, length, seed):
    longer = models[tokenizer].sample("The", Sampling(length=length + 40, seed=seed))
    text = models[tokenizer].sample("The", Sampling(length=length, seed=seed))
    assert longer.startswith(text) and length - 33 <= len(text) <= length
    assert not re.fullmatch(r"[\w'][\w']", longer[len(text) - 1 : len(text) + 1])


def test_a_length_can_be_exact(models):
    assert len(models["char"].sample("The", Sampling(length=97, whole_words=False))) == 97


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@pytest.mark.parametrize("count", [1, 3, 30])
def test_sentences(models, tokenizer, count):
    text = models[tokenizer].sample("The miller", Sampling(sentences=count, temperature=0))
    assert sentence_ends(text + " ")[count - 1 :] == [len(text)]


def test_what_ends_a_sentence():
    text = "1. Dr. J. Lee paid 3.50. So did I. “Why?” 좋아요! 好。यह है। Go"
    sentences = [text[:end].split()[-1] for end in sentence_ends(text)]
    assert sentences == ["3.50.", "I.", "“Why?”", "좋아요!", "好。", "है।"]


def test_min_length_outlasts_a_stop_text_and_a_sentence(models):
    for ending in ({"stop": ["."]}, {"sentences": 1}):
        texts = models["char"].samples("", Sampling(min_length=600, seed=0, **ending), 3)
        assert all(600 <= len(text) < 900 for text in texts)
    with pytest.raises(UserError, match="--min-length 9 is more than --length 5"):
        models["char"].sample("", Sampling(min_length=9, length=5))


def test_a_list_gives_whole_items_of_the_length_asked_for(names):
    short = names.samples("", Sampling(length=4, temperature=0.5, seed=0), 40)
    assert len(short) == 40 and set(short) == {"Al", "Bea", "Flo", "Hugo"}
    assert min(map(len, names.samples("", Sampling(min_length=6, seed=0), 40))) >= 6
    with pytest.raises(UserError, match="No whole item fits"):
        names.sample("Evan", Sampling(length=2, temperature=0))


def test_a_name_may_be_finished_in_the_chat(names):
    assert Conversation(names).say("Doro", Sampling(temperature=0)) == "thea"


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@pytest.mark.parametrize("line", ["The mill", "Who saw the bell!", "A sailor slept.", "A sailor,"])
def test_a_reply_never_runs_into_the_line(models, tokenizer, line):
    talk = Conversation(models[tokenizer])
    for seed in range(12):
        reply = talk.say(line, Sampling(length=30, temperature=4, seed=seed))
        assert reply and not reply[0].isalnum()


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_a_sample_leaves_a_gap_after_a_sentence(models, tokenizer):
    sampling = Sampling(length=30, temperature=4, seed=0)
    assert not any(t[0].isalnum() for t in models[tokenizer].samples("A bell.", sampling, 100))


def test_code_may_go_on_straight_after_a_dot():
    code = write("a.txt", "x = self.name + self.size; " * 60)
    train(code, TrainSettings(epochs=40, hidden=32, seed=0))
    assert load().sample("x = self.", Sampling(temperature=0, length=4)) in ("name", "size")


def test_piped_text_is_the_prompt():
    arguments = "sample", "-m", STORED / "word.safetensors", "--temperature", 0, "--length", 13
    assert run(*arguments, stdin=b"A sailor\r\n")[1].rstrip() == "A sailor saw the land"


def test_the_chat_keeps_its_input_from_sample():
    with spawn("-m", STORED / "word.safetensors", stdin=subprocess.PIPE) as chat:
        chat.stdin.write(b"/sample --length 9\n" + b" " * 20_000 + b"\n/next Her -k 1\n")
        assert b"Her sister" in chat.communicate(timeout=120)[0]


@pytest.mark.parametrize(
    ("data", "prompt"), [(b"", ""), (story(9).encode("utf-16"), story(9).removesuffix("\n"))]
)
def test_an_open_and_silent_pipe_does_not_hang_sample(rnnchat, monkeypatch, data, prompt):
    monkeypatch.setattr(piped, "SECONDS_FOR_START", 0.05)
    monkeypatch.setattr(piped, "SECONDS_FOR_MORE", 0.05)
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as pipe:
        pipe.write(data)
        monkeypatch.setattr("sys.stdin", stdin)
        assert rnnchat.json("sample", "-m", STORED / "word.safetensors")["prompt"] == prompt
    assert "silent" in rnnchat.err
