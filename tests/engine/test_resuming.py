"""Runs whose base or corpus has changed since their checkpoint."""

import shutil
import threading

import pytest
import torch
from material import korean_story, reviews, story, write

from rnnchat.engine import TrainSettings, UserError, load, train
from rnnchat.engine.training.events import Checked, Stepped
from rnnchat.plugins import Notice


def stopped_run(corpus, **settings):
    stop = threading.Event()

    def stop_midway(event):
        if isinstance(event, Checked):
            stop.set()

    settings = TrainSettings(epochs=4, seed=0, **settings)
    return train(corpus, settings, name="m", on_event=stop_midway, stop=stop)


def as_first_released(home):
    path = home / "checkpoints" / "m.pt"
    saved = torch.load(path, weights_only=True)
    del saved["record"]
    torch.save(saved | {"version": 1}, path)


def resume():
    events = []
    done = train(name="m", resume=True, on_event=events.append)
    said = " ".join(event.text for event in events if isinstance(event, Notice))
    return done, said, next(event for event in events if isinstance(event, Stepped))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("change", ["replaced", "deleted"])
def test_a_run_outlives_its_base(trained, home, version, change):
    base = shutil.copy(trained(tokenizer="bpe", credit=("A grammar",)), "base.safetensors")
    stopped = stopped_run(write("a.txt", story(200) + korean_story(200)), from_=base)
    vocabulary = load("m").record.vocabulary
    if version == 1:
        as_first_released(home)
    shutil.move(base, "elsewhere") if change == "deleted" else shutil.copy(trained(), base)
    done, said, first = resume()
    assert "base model base has changed" in said and first.step == stopped.steps + 1
    assert done.valid_loss < stopped.valid_loss
    assert (load("m").record.vocabulary, load("m").record.credits) == (vocabulary, ["A grammar"])


def test_a_released_run_goes_on_when_its_corpus_is_read_differently(home):
    stopped = stopped_run(write("a.txt", story()), hidden=32)
    as_first_released(home)
    write("a.txt", story(400, seed=1).replace("\n", "\n~ "))
    done, said, first = resume()
    assert "has changed" in said and "its own saved weights" in said
    # A network that started again would begin near 3.
    assert first.train_loss < 1 and done.steps > stopped.steps


@pytest.mark.parametrize("task", ["lm", "classify"])
def test_a_released_run_with_nothing_to_go_by_starts_again(home, task):
    stopped_run(write("a.jsonl", reviews()), task=task, hidden=16)
    as_first_released(home)
    (home / "models" / "m.safetensors").unlink()
    shutil.rmtree(home / "cache", ignore_errors=True)
    write("a.jsonl", [row | {"text": row["text"] + " So zany."} for row in reviews(200)])
    done, said, _ = resume()
    assert "has changed" in said and "first step" in said and done.ended != "stopped"


def test_a_changed_corpus_is_refused(home):
    stopped_run(write("a.txt", story()), hidden=16)
    write("a.txt", story(seed=1))
    with pytest.raises(UserError, match="has changed"):
        resume()
    assert (home / "checkpoints" / "m.pt").exists()
