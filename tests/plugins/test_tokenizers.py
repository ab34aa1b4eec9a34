import pytest
from hypothesis import given
from hypothesis import strategies as st
from material import TOKENIZERS, korean_story, story

from rnnchat.plugins import check_tokenizer
from rnnchat.plugins.tokenizers import Bpe, Char, Word

KINDS = dict(zip(TOKENIZERS, [Char, Word, Bpe], strict=True))


@pytest.mark.parametrize("name", TOKENIZERS)
def test_contract(name):
    check_tokenizer(KINDS[name])
    check_tokenizer(KINDS[name], [story(20), korean_story(30)])


@given(st.text())
def test_subwords_lose_nothing(text):
    tokenizer = Bpe(merges=20)
    tokenizer.fit([text * 2])
    assert "".join(tokenizer.split(text)) == text


@given(st.text(st.sampled_from("ab가1 .,'\"“”()-!\n")))
def test_words_keep_the_spacing_between_marks(text):
    text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    assert Word().join(Word().split(text)) == text


def test_bare_marks_get_natural_spacing():
    tokenizer = Word(marks="bare")
    assert tokenizer.join(tokenizer.split("Well ,( yes ) !\nNo")) == "Well, (yes)!\nNo"


def test_subwords_merge_whole_korean_syllables():
    tokenizer = Bpe(merges=50)
    tokenizer.fit([korean_story()])
    assert tokenizer.split(" 할머니가 강을") == [" 할머니가", " 강을"]
