import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from material import ROOT

from rnnchat.engine import Placement, UserError
from rnnchat.engine.loading.keeping import OpenModels
from rnnchat.engine.system.jobs import finish

CHAR, WORD, BPE = (
    ROOT / "tests" / "stored" / "version-1" / f"{name}.safetensors"
    for name in ("char", "word", "bpe")
)


def test_the_model_used_longest_ago_makes_room():
    models = OpenModels(most=2)
    char, word = finish(models.open(CHAR)), finish(models.open(WORD))
    assert finish(models.open(CHAR)) is char
    finish(models.open(BPE))
    assert len(models) == 2 and finish(models.open(CHAR)) is char
    assert finish(models.open(WORD)) is not word


def test_a_replaced_file_is_opened_afresh():
    models, path = OpenModels(), Path(shutil.copy(CHAR, "m.safetensors"))
    assert finish(models.open(path)).record.tokenizer.name == "char"
    shutil.copy(WORD, path)
    assert finish(models.open(path)).record.tokenizer.name == "word"
    assert len(models) == 1


def test_task_and_runtime_count_for_an_open_model_too():
    models = OpenModels()
    finish(models.open(CHAR))
    with pytest.raises(UserError, match="needs a classifier"):
        finish(models.open(CHAR, task="classify"))
    assert finish(models.open(CHAR, Placement(runtime="torch"))).backend.runtime == "torch"


def test_threads_share_one_copy():
    models = OpenModels()
    with ThreadPoolExecutor(8) as pool:
        opened = list(pool.map(lambda path: finish(models.open(path)), [CHAR, WORD] * 8))
    assert len(set(map(id, opened))) == 2
