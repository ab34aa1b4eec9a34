"""Each rule that picks a language model's settings."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnnchat.engine import TrainSettings
from rnnchat.engine.training.language import rules
from rnnchat.engine.training.language.sizing import Sizing
from rnnchat.engine.training.language.split import pick_held_out

# A million characters, for a minute on a laptop.
BOOK = Sizing(TrainSettings(), 1_000_000, 70, validates=True, on_gpu=False, work=2.5e12)


def test_subwords_need_plenty_of_prose():
    assert rules.pick_tokenizer(100_000, 1) == "char"
    assert rules.pick_tokenizer(5_000_000, 1) == "bpe"
    assert rules.pick_tokenizer(5_000_000, 500_000) == "char"


def test_width_is_held_by_the_time_and_by_the_text():
    assert BOOK.pick_width(1) == 320
    assert replace(BOOK, work=4e10).pick_width(1) == 96
    assert replace(BOOK, tokens=20_000).pick_width(1) == 128
    assert replace(BOOK, tokens=10, validates=False, work=1).pick_width(1) == 64


@given(st.floats(1e8, 1e16), st.integers(100, 10**9), st.integers(10, 50_000))
def test_more_time_or_text_never_narrows_a_network(work, tokens, vocabulary):
    sizing = replace(BOOK, work=work, tokens=tokens, vocabulary=vocabulary)
    for more in (replace(sizing, work=2 * work), replace(sizing, tokens=2 * tokens)):
        assert more.pick_width(1) >= sizing.pick_width(1)


def test_a_second_layer_comes_with_time_but_not_for_a_plain_rnn_or_a_given_width():
    long = replace(BOOK, work=math.inf)
    assert (BOOK.pick_layers(), long.pick_layers()) == (1, 2)
    assert replace(long, settings=TrainSettings(cell="rnn")).pick_layers() == 1
    assert replace(long, settings=TrainSettings(hidden=512)).pick_layers() == 1


def test_a_large_vocabulary_is_tied_and_sampled():
    words = replace(BOOK, vocabulary=10_000)
    assert (BOOK.tied, BOOK.samples_softmax, BOOK.pick_embedding(512)) == (False, False, 32)
    assert (words.tied, words.samples_softmax, words.pick_embedding(512)) == (True, True, 256)
    assert not replace(words, on_gpu=True).samples_softmax
    assert not replace(words, settings=TrainSettings(embedding_size=0)).tied


def test_the_window_fits_short_documents():
    assert rules.pick_window(np.array([5, 6, 7, 7, 7, 7])) == 7
    assert rules.pick_window(np.array([100_000])) == 32


def test_steps_grow_with_the_run():
    sizes = [rules.pick_step_tokens(seen, False, False) for seen in (1e3, 1e6, 1e9)]
    assert sizes == [256, 900, 4096]
    assert rules.pick_step_tokens(1e3, sampled=True, on_gpu=False) == 1024
    assert (rules.pick_rows(900, 32), rules.pick_rows(256, 200)) == (32, 8)


def test_a_tiny_text_gets_enough_steps():
    assert (rules.pick_epochs(1, validates=False), rules.pick_epochs(1, validates=True)) == (
        300,
        50,
    )


def test_dropout_needs_both_room_and_repeats():
    assert rules.pick_dropout(passes=3, weights=10**6, tokens=10**5, tied_tokens=0) == 0
    assert rules.pick_dropout(16, 10**6, 10**5, 0) == pytest.approx(0.18)
    assert rules.pick_dropout(16, 10**4, 10**7, 0) < 0.01
    assert rules.pick_token_dropout(0.15) == pytest.approx(0.05)


def test_large_networks_and_plain_cells_take_smaller_steps():
    assert rules.pick_rate("soap", "lstm", 1280) == rules.pick_rate("soap", "rnn", 100) == 0.008


def test_weights_forget_over_a_few_passes():
    decay = rules.pick_weight_decay(rate=0.01, passes=10, epoch_steps=1000, tied=False)
    assert 1 / (0.01 * decay) == pytest.approx(3000)


def test_validation_stays_a_small_part():
    assert rules.pick_checks(timed=True, epochs=50, seen=1e6, held_out=10_000) == 6
    assert rules.pick_checks(timed=False, epochs=30, seen=1e6, held_out=10_000) == 30
    held = [pick_held_out(tokens, TrainSettings()) for tokens in (2_000, 100_000, 10**7)]
    assert held == [0, 5_000, 16_000]
