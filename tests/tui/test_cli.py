import io
import subprocess
import sys

import pytest
from material import ROOT, code_blocks, reviews, run, story, write

from rnnchat.tui.chat.slash import split_arguments
from rnnchat.tui.commands import commands


def test_train_use_rename_delete(rnnchat, home, monkeypatch):
    done = rnnchat.json("train", write("a.txt", story()), "--time", "1s", "--cell", "gru")
    assert {"name", "path", "steps", "seconds", "train_loss", "valid_loss"} <= set(done)
    assert rnnchat.json("train", "a.txt", "--epochs", 1)["name"] == "a-2"
    assert set(rnnchat.json("sample", "The")) >= {"prompt", "text", "tokens"}
    assert "a-2" in rnnchat.err
    assert "bits per character" in rnnchat("score", "The miller")
    assert "rnn.weight_hh_l0" in rnnchat("models", "a")
    assert "--force" in rnnchat.error("models", "a", "--rename", "a-2")
    rnnchat("models", "a", "--rename", "물레")
    assert rnnchat.json("models", "물레")["cell"] == "gru"
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\ny\n"))
    assert [rnnchat.json("models", "물레", "--delete")["deleted"] for _ in "ny"] == [False, True]
    assert [m["name"] for m in rnnchat.lines("models") if not m["starter"]] == ["a-2"]
    assert not list(home.glob("cache/tokens/*"))
    assert rnnchat.json("cache", "--clear")["bytes"] == 0


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("smaple", "sample"),
        ("sample --temperature -1", "--temperature"),
        ("sample --temperature nan", "--temperature"),
        ("sample --top-p 2", "--top-p"),
        ("sample -n 0", "-n"),
        ("sample -m shakespear", "shakespeare"),
        ("sample -m english-sentiment", "language model"),
        ("train missing.txt", "missing.txt"),
        ("train python-docs --time soon", "90s"),
        ("train python-docs --name ../up", "name"),
        ("train python-docs --task classify", "label"),
        ("train python-docs --tokenizer wrod", "word"),
        ("models shakespeare --delete --yes", "stays"),
    ],
)
def test_mistakes_name_their_cure(rnnchat, line, cure):
    assert cure in rnnchat.error(*line.split())


def test_unseen_characters_get_a_notice_and_stay_text(trained, rnnchat):
    for command in ("sample", "next", "score"):
        out = rnnchat(command, "[/]눈\x1b[2J", "-m", trained())
        assert "never seen" in rnnchat.err and "\x1b" not in out + rnnchat.err


@pytest.mark.parametrize("line", ["sample --length 9", "next a", "classify good", "models"])
def test_using_a_model_imports_nothing_heavy(rnnchat, line):
    rnnchat(*line.split())
    check = "assert not {'torch', 'onnx', 'textual', 'requests'} & set(sys.modules)"
    code = f"import sys; from rnnchat.tui.cli import run; assert not run(sys.argv[1:]); {check}"
    python = [sys.executable, "-X", "utf8"]  # `run` leaves the streams as it finds them.
    done = subprocess.run([*python, "-c", code, *line.split()], capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        ("sample don't  go", ["--", "don't  go"]),
        ("sample a - b -n 2 --stop 'x y'", ["-n", "2", "--stop", "x y", "--", "a - b"]),
        (r'train C:\my\a.txt "b c.txt" --time=5s', ["--time=5s", "--", r"C:\my\a.txt", "b c.txt"]),
    ],
)
def test_slash_arguments(line, arguments):
    name, _, rest = line.partition(" ")
    assert split_arguments(rest, commands()[name]) == arguments


def test_without_a_terminal_the_chat_is_a_plain_loop(trained):
    lines = b"/set length 20\nThe miller\n/nxet a\n/quit\nnever read\n"
    status, out, err = run("-m", trained(), stdin=lines)
    assert status == 1 and "Did you mean /next?" in err
    assert "\nThe miller " in out and "\x1b" not in out and "never read" not in out


def test_the_python_page_runs():
    write("book.txt", story())
    write("reviews.jsonl", reviews())
    names = {}
    for block in code_blocks("docs/python.md", "python"):
        exec(block.replace('time="30s"', 'time="1s"'), names)
    assert names["verdict"].label == "positive"


def test_the_commands_page_is_current():
    page = subprocess.check_output(
        [sys.executable, "-X", "utf8", ROOT / "docs" / "make_commands.py"]
    )
    assert page.decode().splitlines() == (ROOT / "docs/commands.md").read_text("utf-8").splitlines()
