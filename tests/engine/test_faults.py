import ctypes
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from material import as_printed, korean_story, reviews, run, spawn, story, write
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from rnnchat.engine import Sampling, TrainSettings, load, train
from rnnchat.engine.training.checkpoint import Run
from rnnchat.tui.cli import PIPE_CLOSED

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals, forks or limits")
UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")

# Forked after the imports, so that each of the runs starts at once. It checkpoints at every step.
KILLABLE = """
import os, sys, torch, onnx
from rnnchat.engine import TrainSettings
from rnnchat.engine import train
from rnnchat.engine.training import clock, run
clock.Every.due = lambda self: True
for _ in sys.stdin:
    if not os.fork():
        print(os.getpid(), flush=True)
        while True:
            train("a.txt", TrainSettings(epochs=1, hidden=16), name="m", force=True, device="cpu")
    os.wait()
    print("gone", flush=True)
"""

# A gloo thread that outlives the run can abort the process as Python exits.
RANK = """
import pathlib, sys
from rnnchat.tui import cli
status = cli.run(sys.argv[1:])
threads = [path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm")]
sys.exit(status or any("gloo" in name for name in threads))
"""


def training(*arguments):
    """A run in a real process that has taken its first step."""
    process = spawn("train", write("a.txt", story(3000)), "--name", "m", "--json", *arguments)
    assert any(b'"stepped"' in line for line in process.stdout)
    return process


@posix
def test_fifty_kills_damage_nothing(home):
    model = Path(train(write("a.txt", story(100)), TrainSettings(epochs=1), name="m").path)
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    delays, checkpoints, models = random.Random(0), 0, set()
    with subprocess.Popen([sys.executable, "-c", KILLABLE], bufsize=0, **streams) as parent:
        for kill in range(50):
            saved = model.stat().st_mtime_ns
            parent.stdin.write(b"\n")
            child = int(parent.stdout.readline())
            time.sleep(delays.uniform(0.05, 0.6))
            # On a slow machine no run would get as far as saving, so one is given the time.
            deadline = time.monotonic() + (30 if kill == 25 else 0)
            while model.stat().st_mtime_ns == saved and time.monotonic() < deadline:
                time.sleep(0.01)
            os.kill(child, signal.SIGKILL)
            assert parent.stdout.readline() == b"gone\n"
            models.add(load("m").sample("", Sampling(seed=0)))
            if (home / "checkpoints" / "m.pt").exists():
                checkpoints += bool(Run.load("m").trainer)
    assert checkpoints and len(models) > 1
    train("a.txt", TrainSettings(epochs=1), name="m", force=True)
    assert not [*home.glob("models/.*"), *home.glob("checkpoints/.*")]


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_an_interrupted_run_keeps_its_model_and_resumes(rnnchat, name):
    process = training("--time", 4)
    assert "Another run" in rnnchat.error("train", "a.txt", "--name", "m", "--force")
    process.send_signal(getattr(signal, name))
    stopped = json.loads(process.communicate()[0].splitlines()[-1])
    assert stopped["ended"] == "stopped" and load("m").sample()
    resumed = rnnchat.json("train", "--name", "m", "--resume")
    assert resumed["steps"] > stopped["steps"] and resumed["valid_loss"] < stopped["valid_loss"]


def test_a_killed_run_resumes_from_its_checkpoint(rnnchat, home):
    with training("--time", 13, "--hidden", 8, "--epochs", 1e6, "--holdout", 0) as process:
        assert any((home / "checkpoints" / "m.pt").exists() for _ in process.stdout)
        process.kill()
    events = rnnchat.lines("train", "--name", "m", "--resume")
    assert next(e for e in events if e["event"] == "stepped")["seconds"] > 9
    assert events[-1]["ended"] == "budget"


@posix
def test_a_full_disk_keeps_the_old_model(home):
    import resource

    path = Path(train(write("a.txt", story(50)), TrainSettings(epochs=1), name="m").path)
    before = path.read_bytes()

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    command = "train", "a.txt", "--name", "m", "--force", "--epochs", 1, "--hidden", 128
    status, _, err = run(*command, preexec_fn=little_room)
    assert status == 1 and "space" in err
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_a_home_that_cannot_be_written(trained):
    model, env = trained(), {"RNNCHAT_HOME": str(write("file", "") / "home")}
    assert run("sample", "-m", model, env=env)[0] == 0
    status, _, err = run("train", write("a.txt", story()), env=env)
    assert status == 1 and "RNNCHAT_HOME" in err


def test_bad_model_files(trained, rnnchat):
    content, weights = Path(trained()).read_bytes(), load_file(trained())
    for size in (0, 5, 200, len(content) - 1):
        Path("m.safetensors").write_bytes(content[:size])
        assert "damaged" in rnnchat.error("sample", "-m", "m.safetensors")
    save_file(weights, "m.safetensors")
    assert "not made by rnnchat" in rnnchat.error("sample", "-m", "m.safetensors")
    with safe_open(trained(), "numpy") as file:
        record = json.loads(file.metadata()["rnnchat"]) | {"format_version": 99}
    save_file(weights, "m.safetensors", {"rnnchat": json.dumps(record)})
    assert "Upgrade" in rnnchat.error("sample", "-m", "m.safetensors")


def test_a_closed_pipe_is_quiet(trained):
    with spawn("sample", "-m", trained(), "--length", 50_000_000) as process:
        assert process.stdout.read(10)
        process.stdout.close()
        assert as_printed(process.stderr.read()) == ""
    assert process.returncode == PIPE_CLOSED


def test_a_stdout_without_hangul():
    train(write("a.txt", korean_story()), TrainSettings(epochs=1))
    env = {"PYTHONIOENCODING": "ascii"}
    assert run("sample", env=env)[0] == run("corpus", "a.txt", env=env)[0] == 0
    assert not json.loads(run("sample", "--json", env=env)[1])["text"].isascii()


def test_limits_are_refused(trained, rnnchat):
    assert "limit" in rnnchat.error("sample", "a" * 1_000_001, "-m", trained())
    huge = "--hidden", 16_000, "--layers", 60
    assert "GB of memory" in rnnchat.error("train", write("a.txt", story()), *huge)
    assert "16,000,000" in rnnchat.error("corpus", write("a.jsonl", [{"text": "a" * 16_000_001}]))


@pytest.mark.skipif(UNDER_WINE, reason="torchrun itself crashes there, as it opens its TCPStore")
@pytest.mark.parametrize("task", ["lm", "classify"])
def test_two_ranks_write_one_model(home, task):
    corpus = write("a.txt", story()) if task == "lm" else write("a.jsonl", reviews())
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--no-python"]
    loopback = [
        "--rdzv-backend",
        "c10d",
        "--rdzv-endpoint",
        "127.0.0.1:0",
        "--local-addr",
        "127.0.0.1",
    ]
    command = ["train", corpus, "--task", task, "--time", "3", "--device", "cpu", "--json"]
    rank = [sys.executable, "-c", RANK]
    out = subprocess.check_output([*launch, *loopback, *rank, *command], timeout=120)
    events = list(map(json.loads, out.splitlines()))
    assert "2 ranks" in events[0]["device"]
    # Guessing costs 3.5 nats a character, and 0.69 a review.
    assert events[-1]["valid_loss"] < (1.5 if task == "lm" else 0.35)
    assert [event["event"] for event in events].count("trained") == 1
    assert [path.name for path in (home / "models").iterdir()] == ["a.safetensors"]
