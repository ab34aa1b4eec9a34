import os
import shutil
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from material import ROOT, reviews, run, story, write

from rnnchat.engine import TrainSettings, delete_model, load, read_corpus, train
from rnnchat.engine.system import cache
from rnnchat.engine.training.events import Planned
from rnnchat.plugins.storage import CacheEntry, replacing, seal_of

QUICK = {"hidden": 8, "optimizer": "adam", "seed": 0}


@pytest.fixture
def put(home):
    def put(name, age=0):
        entry = CacheEntry(home / "cache" / "tokens" / name)
        with entry.writing() as partial:
            partial.write_bytes(b"x" * 1000)
            entry.notes["name"] = name
        os.utime(entry.path, (time.time() - age,) * 2)
        return entry

    return put


def names():
    return sorted(path.name for path in cache.entries("tokens"))


def test_eviction_takes_the_least_recently_used_that_nobody_holds(put, home, monkeypatch):
    held = put("held", age=50)
    for name, age in {"kept": 40, "reused": 30, "old": 20, "new": 10}.items():
        put(name, age)
    assert CacheEntry(home / "cache" / "tokens" / "reused").is_intact()
    monkeypatch.setenv("RNNCHAT_CACHE_GB", "0.0000045")
    cache.trim(keep="kept")
    assert names() == ["held", "kept", "new", "reused"]
    assert run("cache", "--clear")[0] == 0 and names() == ["held"] and held.is_intact()
    held.close()
    cache.clear()
    assert not list(home.glob("cache/tokens/*"))


@pytest.mark.parametrize("damage", ["file", "notes", "seal", "no seal"])
def test_a_damaged_entry_is_not_intact(put, damage):
    path = put("a").path
    seal = seal_of(path)
    match damage:
        case "file":
            path.write_bytes(b"x" * 999 + b"y")
        case "notes":
            seal.write_text(seal.read_text().replace('"a"', '"b"'))
        case "seal":
            seal.write_text("[")
        case _:
            seal.unlink()
    assert not CacheEntry(path).is_intact()


def test_only_abandoned_half_written_files_are_cleared(home):
    folder = home / "cache" / "downloads"
    abandoned = write(folder / ".b.1234.partial", "x"), write(folder / "scratch-1/a", "x").parent
    with replacing(folder / "a") as partial:
        partial.write_text("whole")
        for path in (partial, *abandoned):
            os.utime(path, (0, 0))
        cache.clear()
    assert [path.read_text() for path in folder.iterdir()] == ["whole"]


def test_entries_are_made_and_read_while_the_cache_is_cleared_all_the_time(put, monkeypatch):
    monkeypatch.setattr(cache.gc, "collect", lambda: None)  # Far more clearing in the same time.

    def use():
        return all(put("a").is_intact() for _ in range(30))

    with ThreadPoolExecutor(1) as pool:
        used = pool.submit(use)
        while not used.done():
            cache.clear()
    assert used.result()


@pytest.mark.parametrize("task", ["lm", "classify"])
def test_training_outlives_eviction_clearing_and_deleting(task, home, monkeypatch):
    corpus, valid = write("a.jsonl", reviews(200)), write("b.jsonl", reviews(40, seed=1))
    settings = TrainSettings(task=task, epochs=3, valid=str(valid), **QUICK)
    older = train(corpus, settings, name="older")
    monkeypatch.setenv("RNNCHAT_CACHE_GB", "0")

    def disturb(event):
        if isinstance(event, Planned):
            delete_model("older")
            cache.trim(keep="nothing")
            cache.clear()
            assert len(names()) == 2
            if sys.platform != "win32":
                shutil.rmtree(home / "cache")

    assert train(corpus, settings, on_event=disturb).valid_loss == older.valid_loss


def test_a_finished_run_holds_nothing():
    train(write("a.txt", story(40)), TrainSettings(epochs=1, **QUICK))
    assert all(cache.sizes()[part] for part in ("tokens", "graphs"))
    cache.clear()
    assert not any(cache.sizes().values())


def test_reading_an_archive_outlives_clearing():
    with zipfile.ZipFile("a.zip", "w") as archive:
        for number in range(5):
            archive.writestr(f"{number}.txt", story(20, number))
    documents = read_corpus("a.zip")
    next(documents)
    cache.clear()
    assert len(list(documents)) == 4


def test_a_model_runs_where_no_cache_can_be_written(home):
    write(home / "cache", "a file in the folder's place")
    assert load(ROOT / "tests" / "stored" / "version-1" / "char.safetensors").sample("A")
