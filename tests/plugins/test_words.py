"""Every script has words, and stored models keep the rules that they were trained with."""

import json
import re
import sys
import unicodedata

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from material import ROOT
from onnx import TensorProto, helper

from rnnchat.engine import load
from rnnchat.engine.models.record import TokenizerRecord
from rnnchat.engine.models.vocabulary import restore_tokenizer
from rnnchat.plugins import UserError, check_tokenizer
from rnnchat.plugins.tokenizers import Bpe, Word
from rnnchat.plugins.words import WORD, is_word_part, last_word

LINES = [
    "मुझे यह किताब अच्छी लगी",
    "இந்த புத்தகம் நன்றாக இருக்கிறது",
    "หนังสือ เล่มนี้ ดีที่สุด",
    "من می\u200cخواهم بِرَوَم",
    "ශ්\u200dරී ලංකාව",
]


@pytest.mark.parametrize("line", LINES)
def test_words_are_whole(line):
    assert re.findall(WORD, line + ".") == Word().split(line) == line.split()
    assert last_word(line) == line.split()[-1]
    subwords = Bpe(merges=100)
    subwords.fit([line] * 3)
    assert [token.strip() for token in subwords.split(line)] == line.split()
    for kind in (Word, Bpe):
        check_tokenizer(kind, [line, f"“{line}”, I ❤\ufe0fit"])
        assert re.findall(json.loads(json.dumps(kind().state()))["pattern"], line)[0] in line


@pytest.mark.parametrize("marks", ["spaced", "bare", "none"])
def test_a_graph_cuts_the_same_words(marks):
    tokenizer, text = Word(marks=marks), ", ".join(LINES) + " it's ❤\ufe0f"
    settings = {"mark": 0, "mincharnum": 1, "pad_value": "", "tokenexp": tokenizer.pattern()}
    node = helper.make_node("Tokenizer", ["in"], ["out"], domain="com.microsoft", **settings)
    ends = ([helper.make_tensor_value_info(n, TensorProto.STRING, None)] for n in ("in", "out"))
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_model(
        helper.make_graph([node], "g", *ends), opset_imports=opsets, ir_version=8
    )
    session = onnxruntime.InferenceSession(
        graph.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    assert session.run(None, {"in": np.array([text], object)})[0][0].tolist() == tokenizer.split(
        text
    )


def test_the_pattern_and_the_helper_agree_on_every_character():
    assigned = [c for c in map(chr, range(sys.maxunicode)) if unicodedata.category(c) != "Cn"]
    word = re.compile(WORD)
    assert [c for c in assigned if bool(word.fullmatch("a" + c)) != is_word_part(c)] == []


@given(st.text(st.sampled_from("aकि्\u200d'❤\ufe0f .\n1"), max_size=12))
def test_any_mixture_of_marks_keeps_the_contract(text):
    text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    check_tokenizer(Word, [text])
    check_tokenizer(lambda: Bpe(merges=5), [text * 2])


@pytest.mark.parametrize("name", ["word", "bpe"])
def test_a_stored_model_keeps_its_rules(name):
    model = load(ROOT / "tests" / "stored" / "version-1" / f"{name}.safetensors")
    assert model.core.tokenizer.split("किताब") == list("किताब")
    assert model.core.tokenizer.state() == model.record.tokenizer.state


def test_a_model_imported_without_a_state_keeps_the_first_rules():
    assert restore_tokenizer(TokenizerRecord(name="word")).split("किताब") == list("किताब")


def test_a_strange_pattern_is_never_run():
    with pytest.raises(UserError, match="Upgrade"):
        Word().restore({"pattern": "(a+)+$"})


def test_subwords_spell_a_year_but_no_long_number():
    tokenizer = Bpe(merges=200)
    tokenizer.fit(["in 1999 call 01055501234, card 4111222233334444 or DE12AB34CD56 " * 50])
    assert tokenizer.split(" 1999") == [" 1999"]
    assert max(sum(map(str.isdigit, token)) for token in tokenizer.alphabet()) == 4
