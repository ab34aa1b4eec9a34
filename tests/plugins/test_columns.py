"""Which columns, files and folders give the text and the label."""

import pytest
from material import reviews, story, write

from rnnchat.engine import ReadOptions, UserError, read_corpus

ROWS = [(f"{row['text']} (visit {at})", row["label"]) for at, row in enumerate(reviews(60))]


def read(path, **options):
    return [(d.text, d.label) for d in read_corpus(path, ReadOptions(**options))]


def lines(form, header=""):
    rows = (
        form.format(text=text, label=label, at=at, bit=at % 2, shop="ABC"[at % 3])
        for at, (text, label) in enumerate(ROWS)
    )
    return "\n".join(filter(None, [header, *rows])) + "\n"


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("feedback\tverified_reviews\tlabel", "{bit}\t{text}\t{label}"),
        ("review\tremarks", "{label}\t{text}"),
        ("document\tcontent\tclass", "{at}.txt\t{text}\t{label}"),
        ("shop\tShopSentiment\tsentiment_confidence\ttext", "{shop}\t{label}\t0.{bit}\t{text}"),
        ("v1\tv2\t\t", "{label}\t{text}\t\t"),
        ("text\tlabel\tmood", "{text}\t\t{label}"),
        ("comments\tpositive", "{text}\t{label}"),
        ("", "Sat May 02 18:00:{at} UTC 2026\t{shop}\t{label}\t{text}"),
    ],
)
def test_content_outranks_a_name(header, form):
    assert read(write("a.tsv", lines(form, header))) == ROWS


def test_a_nearly_empty_column_is_no_candidate():
    write("a.tsv", lines("{label}\t{text}\t", "v1\tv2\t").replace("3)\t", f"3)\t{story(1)}", 1))
    assert read("a.tsv") == ROWS


def test_digits_are_never_the_text():
    with pytest.raises(UserError, match=r"No column .* text \(0 \| 1\)"):
        read(write("a.csv", lines("{at},{bit}", "id,text")))


def test_doubt_about_the_label_is_one_error_with_values(rnnchat):
    write("a.tsv", lines("{text}\t{bit}\t{shop}", "text\tlate\tshop"))
    assert "late (0 | 1), shop (A | B | C)" in rnnchat.error("train", "a.tsv", "--task", "classify")
    assert rnnchat.err.count("late") == 1
    assert {label for _, label in read("a.tsv")} == {None}


def test_a_date_is_no_label():
    assert read(write("a.tsv", lines("2026-05-0{bit}\t{text}", "day\ttext")))[0][1] is None


def test_a_thousand_labels_are_labels():
    write("a.jsonl", [{"text": "some words", "category": f"kind{at}"} for at in range(1000)])
    assert read("a.jsonl")[-1] == ("some words", "kind999")


def test_spellings_of_one_label():
    labels = ["1.0", "1", "１", "Good.", "ｇｏｏｄ", "good。", "1.5", "U.S.", "ㅋㅋ"]
    write("a.csv", "text,label\n" + "".join(f"some words,{label}\n" for label in labels))
    assert [label for _, label in read("a.csv")] == [*"111", *["Good"] * 3, *labels[6:]]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("form", ["{text}@{label}", "{text};{label}", "{label}|{text}"])
def test_a_label_joined_to_its_text(name, form):
    assert read(write(name, lines(form))) == ROWS


def test_the_text_may_hold_the_sign_too():
    write("a.txt", "ask @mina; she knows@neutral\n" + lines("{text}@{label}"))
    assert read("a.txt")[0] == ("ask @mina; she knows", "neutral")


@pytest.mark.parametrize("form", ["user{at}@example.com", "Lake Town {at}, N{shop}"])
def test_lists_with_such_signs_have_no_labels(form):
    assert {label for _, label in read(write("a.txt", lines(form)))} == {None}


def test_a_nested_value_is_never_text():
    tags = [{"name": "a long and wordy tag"}, {"name": "another one, just as long"}]
    write("a.jsonl", [{"tags": tags, "said": text, "label": [label]} for text, label in ROWS])
    assert read("a.jsonl") == ROWS
    with pytest.raises(UserError, match="Lists and objects"):
        read(write("b.jsonl", [{"id": 1, "text": tags}]))


@pytest.mark.parametrize("name", ["{}.txt", "films.{}", "train_{}.TXT"])
def test_a_file_for_each_label(name):
    for wanted in ("positive", "negative"):
        texts = [text for text, label in ROWS if label == wanted]
        write(f"set/{name.format(wanted)}", "\n".join(texts))
    write("set/README.md", "About these files.")
    files = [f"set/{name.format(label)}" for label in ("positive", "negative")]
    for corpus in ("set", "set/*", files):
        assert sorted(read(corpus)) == sorted(ROWS)


def test_any_file_names_are_labels_for_a_classifier(rnnchat):
    write("set/billing.txt", "my bill is wrong\nrefund please")
    write("set/delivery.txt", "where is it\nthe box was wet")
    assert rnnchat.json("corpus", "set")["labels"] == {}
    found = rnnchat.json("corpus", "set", "--task", "classify")
    assert found["labels"] == {"billing": 2, "delivery": 2}


def test_labels_in_a_file_of_their_own():
    write("set/reviews.txt", lines("{text}"))
    write("set/labels.txt", lines("{label}"))
    assert read("set") == ROWS


def test_a_folder_of_lyrics_stays_whole_files():
    songs = {name: f"oh {name} of mine\ncarry me over\n" * 12 for name in ("river", "harbour")}
    for name, song in songs.items():
        write(f"songs/{name}.txt", song)
    assert read("songs") == [(songs["harbour"], None), (songs["river"], None)]


def test_poems_with_the_names_of_labels_stay_whole():
    for name in ("love", "joy"):
        write(f"poems/{name}.txt", f"O {name} of mine,\ncarry me over.\n\n" * 3)
    assert [label for _, label in read("poems")] == [None, None]


def test_train_and_test_folders(rnnchat, trained):
    for at, (text, label) in enumerate(ROWS[:10]):
        write(f"set/{'Train' if at < 6 else 'test'}/{label}/{at}.txt", text)
    assert sorted(read("set")) == sorted(ROWS[:6])
    assert rnnchat.json("eval", "set", "-m", trained("reviews"))["count"] == 4
    assert "Read " not in rnnchat.err


def test_train_and_test_files():
    write("set/train.tsv", lines("{text}\t{label}"))
    write("set/test.tsv", "unseen words\tpositive\n")
    assert read("set") == ROWS


def test_a_column_called_text_may_hold_words_with_digits():
    rows = [{"text": f"w{at} key{at % 3} w{at * 7}", "label": f"c{at % 3}"} for at in range(90)]
    first = next(read_corpus(write("a.jsonl", rows)))
    assert (first.text, first.label) == ("w0 key0 w0", "c0")
