"""Whatever a command, a terminal or a pipe does, the chat and a training run go on."""

import errno
import io
import os
import subprocess
import sys

import pytest
import typer
from chat_user import chatting
from material import story, write
from textual._xterm_parser import XTermParser

from rnnchat.engine import TrainSettings, train
from rnnchat.engine.training.events import Checked, Stepped
from rnnchat.plugins import Notice, Result, Rows
from rnnchat.tui import cli
from rnnchat.tui.chat import commands as slash
from rnnchat.tui.chat.keyboard import hasten_escape
from rnnchat.tui.chat.training import TrainingPanel
from rnnchat.tui.command import Command
from rnnchat.tui.console import show
from rnnchat.tui.stopping import STOP_WITH_STDIN

ENDINGS = {
    "status": (SystemExit(3), "status 3"),
    "message": (SystemExit("no luck"), "no luck"),
    "typer": (typer.Exit(4), "status 4"),
    "abort": (typer.Abort(), "gave up"),
    "interrupt": (KeyboardInterrupt(), "gave up"),
    "fault": (ZeroDivisionError("by zero"), "ZeroDivisionError"),
}


def end(how: str):
    """Ends badly."""
    yield Notice("began")
    if how == "event":
        yield Rows(None)
    elif how == "quietly":
        sys.exit()
    elif how == "asking":
        yield Result({}, typer.prompt("Name"))
    else:
        raise ENDINGS[how][0]


@pytest.fixture
def with_end(monkeypatch):
    """Adds `end` to the commands of both faces."""
    known = cli.commands
    for module in (cli, slash):
        monkeypatch.setattr(
            module, "commands", lambda *prefix: known(*prefix) | {"end": Command("end", end)}
        )


@pytest.mark.parametrize("debug", ["", "1"])
async def test_the_chat_outlives_any_ending(trained, with_end, monkeypatch, debug):
    monkeypatch.setenv("RNNCHAT_DEBUG", debug)
    async with chatting(trained()) as user:
        for how, (error, explanation) in [*ENDINGS.items(), ("event", (TypeError(), "TypeError"))]:
            await user.send(f"/end {how}")
            shown = user.app.transcript.text.rpartition("> /end")[2]
            assert (type(error).__name__ if debug else explanation) in shown
            assert ("Traceback" in shown) == bool(debug)
        await user.send("/end quietly")
        assert user.app.transcript.text.endswith("began")
        await user.send("The miller")
        assert user.chat.last_text.startswith("The miller")


@pytest.mark.parametrize("debug", ["", "1"])
def test_so_does_the_plain_loop(trained, with_end, monkeypatch, capsys, debug):
    monkeypatch.setenv("RNNCHAT_DEBUG", debug)
    lines = b"/end status\n/end fault\n/end asking\nThe miller\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
    with pytest.raises(SystemExit, match="1"):
        cli.run(["-m", str(trained())])
    out, err = capsys.readouterr()
    assert err.count("began\nError: ") == 3 and "The miller " in out


def test_the_command_line_ends_with_the_status_asked_for(with_end, rnnchat):
    rnnchat("end", "typer", status=4)
    assert rnnchat.err == "began\n"


async def test_any_size_of_terminal(trained):
    async with chatting(trained(), (1, 1)) as user:
        await user.send("가나다 The miller")
        panel = TrainingPanel()
        await user.app.mount(panel, after="#main")
        for event in training_events():
            panel.show(event)
        for width, height in [(1, 24), (7, 24), (8, 9), (30, 5), (80, 1), (100, 2)]:
            await user.pilot.resize_terminal(width, height)
            for line in ("가나다 a", "/", ""):
                user.app.prompt.put(line)
                await user.pilot.pause()
                assert user.screen.count("\n") == height
        await user.pilot.resize_terminal(80, 40)
        await user.until(lambda: "Send a message" in user.screen)


def training_events():
    """Of a real run."""
    events = []
    settings = TrainSettings(epochs=3, hidden=8)
    train(write("a.txt", story()), settings, on_event=events.append)
    return [event for event in events if isinstance(event, Stepped | Checked)]


def test_a_lone_escape_byte_needs_no_wait(monkeypatch):
    monkeypatch.setattr(XTermParser, "feed", XTermParser.feed)  # Puts it back afterwards.
    hasten_escape()
    parser = XTermParser()
    keys = [event.key for data in ("\x1b", "\x1b[A") for event in parser.feed(data)]
    assert keys == ["escape", "up"]


@pytest.mark.parametrize("replacement", [None, typer])
def test_the_patch_is_skipped_if_textual_has_changed(monkeypatch, replacement):
    """Its module is gone, or no longer holds the parser."""
    feed = XTermParser.feed
    monkeypatch.setitem(sys.modules, "textual._xterm_parser", replacement)
    hasten_escape()
    assert XTermParser.feed is feed


def test_windows_reads_the_keys_that_its_driver_asks_for():
    code = r"""
from rnnchat.tui.chat import commands as slash
from rnnchat.tui.chat.keyboard import choose_protocol
choose_protocol("win32")
from textual._xterm_parser import XTermParser
print(*(event.key for event in XTermParser().feed("\x1b[27u\x1b[99;5u\x1b[106;5u")))
"""
    environment = os.environ | {"TEXTUAL_DISABLE_KITTY_KEY": "1"}
    keys = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert keys.split() == ["escape", "ctrl+c", "ctrl+j"]


class ClosedPipe(io.StringIO):
    encoding = "utf-8"

    def __init__(self, number):
        super().__init__()
        self.number = number

    def write(self, text):
        raise OSError(self.number, os.strerror(self.number))


@pytest.mark.parametrize("number", [errno.EPIPE, errno.EINVAL])
@pytest.mark.parametrize("event", [Result({}, "plain"), Rows([{"drawn": "by Rich"}])])
def test_a_closed_pipe_is_one_error_on_every_system(monkeypatch, number, event):
    monkeypatch.setattr(sys, "stdout", ClosedPipe(number))
    with pytest.raises(BrokenPipeError):
        show([event])


def test_a_run_whose_remarks_nobody_reads_still_saves(rnnchat, home, monkeypatch):
    monkeypatch.setattr(sys, "stderr", ClosedPipe(errno.EPIPE))
    rnnchat("train", write("a.txt", story()), "--epochs", 1, "--hidden", 8)
    assert (home / "models" / "a.safetensors").exists()


def test_the_end_of_input_interrupts_only_once_it_comes():
    code = """
import time
from rnnchat.tui.stopping import stop_when_chat_asks
stop_when_chat_asks()
time.sleep(0.2)
import numpy  # Loads DLLs while standard input is watched.
try:
    print("running", flush=True)
    for _ in range(600):
        time.sleep(0.05)
except KeyboardInterrupt:
    print("interrupted")
"""
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {STOP_WITH_STDIN: "1"}
    with subprocess.Popen([sys.executable, "-c", code], env=environment, **streams) as process:
        assert process.stdout.readline() == "running\n"
        process.stdin.close()
        assert process.stdout.read() == "interrupted\n"
