"""One test for each rule that picks a classifier's settings."""

import math
from dataclasses import replace

from rnnchat.engine.corpus.withholding import word_loss
from rnnchat.engine.training.classify import rules
from rnnchat.engine.training.classify.folds import pick_holdout
from rnnchat.engine.training.classify.rules import BY_CHARACTER, BY_WORD, Rules

FILMS = Rules("stack", rows=22_500, tokens=6_000_000, vocabulary=45_000, labels=2)
REMARKS = Rules("stack", 145_000, 5_000_000, 2_200, labels=2, by_character=True)
FEW = Rules("stack", rows=270, tokens=3_000, vocabulary=300, labels=3)
INTENTS = Rules("stack", rows=9_000, tokens=110_000, vocabulary=4_000, labels=1000)


def test_tokenizer():
    latin = {"LATIN": 1.0}
    names = [(f"name{at}", "ab"[at % 2]) for at in range(200)]
    tickets = [(f"ticket t{at} is {'ab'[at % 2]}", "ab"[at % 2]) for at in range(200)]
    tickets += [(f"ticket u{at} is a", "b") for at in range(30)]
    notes = [("a fine day", "a"), ("a foul night", "b")]
    assert rules.pick_tokenizer({"HANGUL": 0.5, "LATIN": 0.5}) == BY_CHARACTER
    assert rules.pick_tokenizer(latin, word_loss(tickets)) == BY_WORD
    assert rules.pick_tokenizer(latin, word_loss(names)) == BY_CHARACTER
    assert rules.pick_tokenizer(latin, word_loss(notes * 100)) == BY_CHARACTER


def test_width_grows_with_the_time_and_the_text():
    assert [FILMS.pick_width("lstm", work) for work in (1, 2e12, math.inf)] == [16, 64, 96]
    assert FILMS.pick_width("rnn", 2e12) == 96
    assert FEW.pick_width("lstm", math.inf) == 32


def test_embedding_size():
    assert [data.pick_embedding_size(None) for data in (FILMS, REMARKS)] == [32, 48]
    assert [FILMS.pick_embedding_size(size) for size in (50, 300)] == [50, 64]
    assert replace(FILMS, kind="mean").pick_embedding_size(300) == 128


def test_only_a_stack_of_words_leaves_rare_tokens_without_a_vector():
    others = REMARKS, replace(FILMS, kind="recurrent"), replace(FILMS, pretrained=True)
    assert all(FILMS.pick_embedded() * 10 < other.pick_embedded() for other in others)


def test_token_dropout_is_highest_for_words_learned_here():
    ordered = replace(FILMS, pretrained=True), REMARKS, FILMS
    assert [data.pick_token_dropout() for data in ordered] == [0.1, 0.2, 0.3]


def test_batch():
    assert [data.pick_batch() for data in (FEW, FILMS, REMARKS)] == [16, 32, 128]


def test_epochs_give_few_rows_enough_steps():
    assert FILMS.pick_epochs(32) == 10
    assert math.isclose(FEW.pick_epochs(16) * FEW.rows / 16, 300)


def test_ngrams_get_shorter_where_many_labels_crowd_the_table():
    assert [data.pick_ngrams() for data in (FILMS, REMARKS, FEW, INTENTS)] == [3, 4, 3, 1]
    assert replace(INTENTS, by_character=True).pick_ngrams() == 2


def test_slots_keep_the_file_small_but_words_apart():
    assert FEW.pick_slots(3) < 20_000 < FILMS.pick_slots(3) == rules.TABLE_NUMBERS
    assert INTENTS.pick_slots(1) >= INTENTS.vocabulary
    assert replace(INTENTS, vocabulary=100_000).pick_slots(1) < 4_200


def test_soap_unless_the_inputs_are_very_wide():
    assert (FILMS.pick_optimizer(3), INTENTS.pick_optimizer(1)) == ("soap", "adamw")
    assert replace(INTENTS, kind="recurrent").pick_optimizer(1) == "soap"


def test_rate_and_weight_decay():
    assert rules.pick_rate("soap", fine_tunes=True) < rules.pick_rate("soap", fine_tunes=False)
    assert rules.pick_weight_decay("adamw") > rules.pick_weight_decay("adam") == 0


def test_a_short_run_validates_seldom_and_on_few_rows():
    assert [rules.pick_checks(seconds) for seconds in (2, 40, 600, None)] == [2, 5, 8, 8]
    rows = [rules.pick_validated_rows(seconds, 250, 2) for seconds in (0.1, 10, None)]
    assert rows == [1_000, 2_000, 10_000]
    assert rules.pick_validated_rows(20, 10, 1000) == 600


def test_holdout():
    assert [pick_holdout(rows) for rows in (99, 100, 500_000)] == [0, 0.1, 0.01]
