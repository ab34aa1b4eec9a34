import pytest
from hypothesis import given
from hypothesis import strategies as st
from material import write

from rnnchat.engine import read_corpus
from rnnchat.engine.corpus.privacy import Masker
from rnnchat.plugins import Source, Turn
from rnnchat.plugins.registry import Entry, registry

CHAT = (
    "02/05/2026, 19:00 - \u202a+44 7700 900123\u202c: write to ann@example.com\n"
    "02/05/2026, 19:01 - Bo: or ring 010-1234-5678\n"
    "02/05/2026, 19:02 - +44 7700 900123: pay with 4111 1111 1111 1111\n"
)


@pytest.mark.parametrize(
    ("private", "mask"),
    [
        *((n, "[phone]") for n in ("+1 555 0100", "(202) 555-0143", "555-0143", "01012345678")),
        *((n, "[phone]") for n in ("06.12.34.56.78", "+49 (0)30 901820", "030/9018200")),
        *((n, "[phone]") for n in ("０１０－１２３４－５６７８", "98765 43210")),
        *((n, "[card]") for n in ("4111111111111111", "3782-822463-10005", "4000 0000 0000 1000")),
        *((n, "[email]") for n in ("a.b+c@mail.example.co.kr", "josé@example.org")),
    ],
)
def test_what_is_masked(private, mask):
    for around in ("use {}.", "번호는{}이야", "({} or so)", "2026-05-02 {} 10:30"):
        assert Masker().mask(around.format(private)) == around.format(mask)


@pytest.mark.parametrize(
    "text",
    [
        *("2026-05-02 18:00", "02.05.2026", "2026. 5. 2.", "2019-2020", "10.30-11.45"),
        *("1,250,000", "15000000원", "1 000 000", "3.14159265", "1 2 3 4 5 6 7 8", "@ann at 7"),
    ],
)
def test_what_is_not(text):
    assert Masker().mask(text) == text


@given(st.from_regex(r"[3-6][0-9]{15}", fullmatch=True), st.sampled_from(["", " ", "-", "."]))
def test_no_card_gets_through(digits, gap):
    card = gap.join(digits[at : at + 4] for at in range(0, 16, 4))
    assert Masker().mask(f"it is {card}, thanks") == "it is [card], thanks"


def test_a_chat_is_masked_and_counted_unless_kept(rnnchat):
    (document,) = read_corpus(write("a.txt", CHAT))
    assert document.text == (
        "Person 1: write to [email]\nBo: or ring [phone]\nPerson 1: pay with [card]\n"
    )
    assert document.speakers == ("Person 1", "Bo")
    assert list(rnnchat.json("corpus", "a.txt")["masked"].values()) == [1, 1, 1, 1]
    assert "--keep-private" in rnnchat.err and "900123" not in rnnchat.err
    kept = rnnchat("corpus", "a.txt", "--dump", "--keep-private")
    assert "+44 7700 900123: write to ann@example.com" in kept
    assert "[phone]" in rnnchat("corpus", "a.txt", "--dump", "--source", "chatlog:speaker=Bo")


def test_other_text_is_left_alone():
    assert next(read_corpus(write("a.txt", "Ring 555-0143."))).text == "Ring 555-0143."


def test_the_turns_of_a_plugin_are_masked(monkeypatch):
    class Pager(Source):
        name = "pager"

        @classmethod
        def claims(cls, item):
            return item.suffix == ".pager"

        def read(self, item):
            yield Turn("555-0143", "mail me: bo@example.com")
            yield Turn("Ann", "no", opens=True)

    entries = [*registry().entries, Entry("pager", "source", "rnnchat-pager", Pager)]
    monkeypatch.setattr(registry(), "entries", entries)
    write("set/a.pager", "x")
    found = [(document.text, document.speakers) for document in read_corpus("set")]
    assert found == [("Person 1: mail me: [email]\n", ("Person 1",)), ("Ann: no\n", ("Ann",))]
