import re
import shlex
from enum import StrEnum
from typing import Annotated

import pytest
import typer
from pydantic import Field

from rnnchat.engine import Placement, ReadOptions, TrainSettings, UserError
from rnnchat.plugins.registry import BUILT_IN, registry
from rnnchat.tui.chat.chat import Chat
from rnnchat.tui.chat.commands import CHAT_COMMANDS, slash_commands
from rnnchat.tui.chat.slash import split_arguments
from rnnchat.tui.command import Command
from rnnchat.tui.commands import commands
from rnnchat.tui.help import GROUPS
from rnnchat.tui.session import Session


def built_in():
    return {
        n: c for n, c in commands().items() if registry().find("command", n).package == BUILT_IN
    }


def sections(command):
    """Each heading of the help, with the lines under it."""
    found = re.findall(r"(?m)^([A-Z][\w ]*):\n((?:  .*\n?)+)", command.help(200))
    return {heading: [line.strip() for line in body.splitlines()] for heading, body in found}


def options(command):
    return {
        heading: [re.match(r"[\w-]+", line)[0] for line in lines if line.startswith("-")]
        for heading, lines in sections(command).items()
        if lines[0].startswith("-")
    }


def examples(command):
    found = sections(command)
    return found.get("Examples") or found["Example"]


def test_train_starts_with_the_everyday_five():
    groups = options(commands()["train"])
    assert next(iter(groups.values())) == ["--name", "--time", "--task", "--from", "--preset"]
    assert max(map(len, groups.values())) <= 12
    assert "--encoding" in groups["Reading the corpus"]


def test_every_option_shows_once():
    for command in slash_commands().values():
        shown = [name for names in options(command).values() for name in names]
        assert len(shown) == len(set(shown)) == len(command.flags)


def test_no_option_is_listed_in_two_groups():
    for groups in GROUPS.values():
        listed = " ".join(groups.values()).split()
        assert len(listed) == len(set(listed))


def test_every_command_has_examples_that_parse():
    """A call checks its arguments at once, and runs nothing until its events are asked for."""
    for name, command in built_in().items():
        for example in examples(command):
            program, typed, *arguments = shlex.split(example)
            assert (program, typed) == ("rnnchat", name)
            command.call(arguments, Session())
    chat, slashed = Chat(None, Placement()), slash_commands()
    for name in [*built_in(), *CHAT_COMMANDS]:
        for example in examples(slashed[name]):
            typed, _, rest = example.partition(" ")
            assert typed == f"/{name}"
            slashed[name].call(split_arguments(rest, slashed[name]), chat)


def test_an_unlisted_option_goes_with_its_class():
    def train(*, settings: TrainSettings, reading: ReadOptions, brand_new: bool = False):
        """Train."""

    groups = options(Command("retrain", train))
    assert groups["Options"] == ["--brand-new", "--json"]
    assert "--hidden" in groups["More on training"] and "--source" in groups["Reading the corpus"]

    class Grown(TrainSettings):
        patience: int = Field(default=3, description="A new setting.")

    def grown(*, settings: Grown):
        """Train."""

    assert "--patience" in options(Command("train", grown))["More on training"]


class Mood(StrEnum):
    CALM = "calm"
    WILD = "wild"


def rhyme(
    word: str,
    mood: Annotated[Mood, typer.Option(rich_help_panel="Style")] = Mood.CALM,
    secret: Annotated[bool, typer.Option(hidden=True)] = False,
    avoid: list[str] | None = None,
    loud: Annotated[int, typer.Option("-v", count=True)] = 0,
):
    """Find a rhyme.

    Example:
        rnnchat rhyme moon --mood wild
    """
    yield from (word, avoid, loud)


def test_a_plugin_gives_its_own_example_and_groups():
    command = Command("rhyme", rhyme)
    assert examples(command) == ["rnnchat rhyme moon --mood wild"]
    assert examples(Command("rhyme", rhyme, "/")) == ["/rhyme moon --mood wild"]
    assert sections(command)["Style"][0].startswith("--mood calm|wild")
    assert command.help().count("moon") == 1 and "--secret" not in command.help()


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("eval a.txt -m english -m korean", "'english' and 'korean'"),
        ("eval a.txt -menglish --model=korean", "'english' and 'korean'"),
        ("sample --length 5 --length 6", "--length"),
        ("train a.txt --time 1s --hidden 8 --time 2s", "--time"),
        ("train a.txt --tied --no-tied", "--no-tied"),
        ("-m english -m korean", "--model"),
    ],
)
def test_two_values_for_one_option_are_refused(rnnchat, line, named):
    assert named in rnnchat.error(*line.split())


def test_repeats_that_lose_nothing_are_allowed():
    command = Command("rhyme", rhyme)
    line = "--mood wild --mood=wild --json --json --avoid a --avoid b -vv -- --mood"
    assert list(command.call(line.split(), Session()).events) == ["--mood", ["a", "b"], 2]
    with pytest.raises(UserError, match="--mood"):
        command.call(["moon", "--mood", "wild", "--mood", "calm"], Session())
