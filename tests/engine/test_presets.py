from collections import Counter, defaultdict
from itertools import pairwise

import pytest
from material import reviews, story, write

SENTENCE = (
    "when the tide went out we walked along the wall to count the boats, and nobody spoke until "
    "the lamps came on, one by one, over the roofs of the quiet town where my aunt was born."
)
LYRIC = """I'm walking home, I'm walking slow,
The river's high, the moon is low.
I'm singing to the evening train,
I'm walking home in summer rain.
"""


@pytest.mark.parametrize("seed", range(3))
def test_sentence_rnn_recites(rnnchat, seed):
    rnnchat("train", write("a.txt", SENTENCE), "--preset", "sentence-rnn", "--seed", seed)
    assert SENTENCE[:60] in rnnchat.err
    recited = rnnchat.json("sample", SENTENCE[:10], "--temperature", 0)["text"]
    assert recited.startswith(SENTENCE[10:])
    model = rnnchat.json("models", "a")
    assert (model["layers"], model["hidden"]) == (2, model["vocabulary_size"])


def test_lyrics_reach_the_ceiling_of_one_word(rnnchat):
    done = rnnchat.json("train", write("a.txt", LYRIC * 4), "--preset", "lyrics-next-word")
    words = (LYRIC * 4).lower().replace(",", "").replace(".", "").split()
    followers = defaultdict(Counter)
    for word, following in pairwise(["", *words]):
        followers[word][following] += 1
    ceiling = sum(max(counts.values()) for counts in followers.values()) / len(words)
    assert done["train_accuracy"] == pytest.approx(ceiling, abs=0.03)
    assert rnnchat.json("next", "I'm")["predictions"][0]["text"] == " walking"


def test_alice_word_writes_whole_paragraphs(rnnchat):
    write("a.html", "".join(f"<p>{line}</p><p></p>" for line in story(120).splitlines()))
    assert rnnchat.json("train", "a.html", "--preset", "alice-word", "--epochs", 40)["steps"] == 80
    samples = rnnchat.lines("sample", "-n", 10, "--seed", 0)
    assert sum(sample["text"].endswith(("slept.", "!")) for sample in samples) >= 8


def test_shakespeare_char_shows_a_sample_each_epoch(rnnchat):
    options = "--preset", "shakespeare-char", "--epochs", 5, "--optimizer", "adamax"
    events = rnnchat.lines("train", write("a.txt", story(1000)), *options)
    samples = [event for event in events if event["event"] == "previewed"]
    assert [(s["prompt"], len(s["text"])) for s in samples] == [("The King said ", 200)] * 5


def test_imdb_gru_reads_300_characters(rnnchat):
    done = rnnchat.json("train", write("a.jsonl", reviews()), "--preset", "imdb-gru", "--seed", 0)
    assert done["valid_accuracy"] > 0.9
    start = "The film was superb. " * 15
    one, other = (rnnchat.json("classify", start + end) for end in ("", "awful dull " * 50))
    assert one["probability"] == other["probability"]


def test_a_preset_file_with_a_mistake(rnnchat):
    write("mine.toml", "epochs = 1\nhiden = 8")
    assert "hidden" in rnnchat.error("train", write("a.txt", story()), "--preset", "mine.toml")
