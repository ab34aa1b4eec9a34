"""The chat without its screen: the current model, the talk so far, and what a line does."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from pathlib import Path

from ...engine import Conversation, LanguageModel, Placement, Sampling, Trained
from ...engine.loading.opening import AnyModel
from ...engine.models import store
from ...engine.models.record import Task
from ...plugins import Event, Notice, Progress, Text, UserError
from ...plugins.errors import suggest
from ...plugins.events import Job
from ..command import Command
from ..commands import commands
from ..failures import explain, plugin_failures
from ..jsonlines import Dumped, to_lines
from ..session import Session
from .events import Failed, Replied, ReplyBegan, TrainingAsked
from .preferences import Preferences
from .slash import is_command, split_arguments

ALIASES = {"bye": "quit", "exit": "quit", "?": "help", "colours": "colors"}
ALTERNATIVES = 8
LONGEST_INSPECTED = 3000
MODELS_KEPT_OPEN = 4


class Chat(Session):
    def __init__(self, model: str | None, placement: Placement, interactive: bool = True) -> None:
        super().__init__()
        self.interactive = interactive
        self.placement = placement
        self.preferences = Preferences.load()
        self.model: AnyModel | None = None
        self.conversation: Conversation | None = None
        self.transcript: list[tuple[str, str]] = []
        """Each message with its reply."""
        self.tokens_per_second: float | None = None
        self._first_model = model
        self._open: dict[tuple[object, ...], AnyModel] = {}
        self._unconfirmed: str | None = None
        self._line = ""
        self._confirmed = False

    @cached_property
    def commands(self) -> dict[str, Command]:
        from .commands import CHAT_COMMANDS

        own = {name: Command(name, function, "/") for name, function in CHAT_COMMANDS.items()}
        return commands("/") | own

    @property
    def last_text(self) -> str:
        return self.transcript[-1][1] if self.transcript else ""

    def start(self) -> Iterator[Event]:
        yield from plugin_failures()
        yield from self._guarded(self._use_first())

    def adopt(self, path: Path) -> Iterator[Event]:
        """Switch to a model that has just been trained."""
        yield from self._guarded(self.use(path))
        yield Notice(f"Now talking to {self.model and self.model.name}.")

    def _use_first(self) -> Job[None]:
        yield from self.use(self._first_model or store.default("lm"))

    def handle(self, line: str) -> Iterator[Event]:
        """The events of one entered line. It ends early once `stop` is set."""
        asked, self._unconfirmed = self._unconfirmed, None
        self._confirmed = asked is not None and line.strip().lower() in ("y", "yes")
        if asked and not self._confirmed and line.strip().lower() in ("n", "no"):
            yield Notice("Nothing was deleted.")
            return
        self._line = line = asked if asked and self._confirmed else line
        yield from self._guarded(self._command(line) if is_command(line) else self.say(line))

    def use(self, model: str | Path, placement: Placement | None = None) -> Job[None]:
        """Make a model the current one."""
        opened = yield from self.load(store.find(model), placement or self.placement, None, False)
        self.placement = placement or self.placement
        self.conversation = Conversation(opened) if isinstance(opened, LanguageModel) else None
        self.model, self.tokens_per_second = opened, None

    def say(self, line: str, sampling: Sampling | None = None) -> Job[None]:
        conversation = self.conversation
        if self.model is None:
            raise UserError("No model is loaded. Try /models, /load MODEL or /train FILE.")
        if conversation is None:
            yield from self._command(f"/classify -- {line}")
            return
        notices = conversation.model.notices(line)
        conversation.speaker = self.preferences.speaker
        sampling = sampling or self.preferences.sampling
        turn = conversation.begin(line, sampling.seed)
        yield from notices
        yield ReplyBegan(line, turn.lead)
        started = time.perf_counter()
        try:
            with closing(conversation.reply(turn, sampling)) as pieces:
                for piece in pieces:
                    shown = yield from self._paced(piece.text)
                    if self.stop.is_set():
                        turn.reply = turn.reply[: len(turn.reply) - len(piece.text) + shown]
                        break
        finally:
            self.transcript.append((line, turn.lead + turn.reply))
        if turn.tokens and not self.preferences.pace:
            self.tokens_per_second = turn.tokens / (time.perf_counter() - started)
        text = turn.prompt + turn.reply
        inspects = self.interactive and turn.reply and len(text) <= LONGEST_INSPECTED
        yield Replied(text, conversation.inspect(turn, ALTERNATIVES) if inspects else None)

    def open(
        self,
        name: str | None,
        placement: Placement,
        task: Task | None,
        *,
        text: str = "",
        for_words: bool = False,
        bulk: bool = False,
    ) -> Job[AnyModel]:
        given = placement.model_dump(exclude_unset=True)
        placement = self.placement.model_copy(update=given)
        if name is None and self.model and task in (None, self.model.record.task):
            return (
                (yield from self.load(self.model.path, placement, task, bulk))
                if given
                else self.model
            )
        return (
            yield from super().open(
                name, placement, task, text=text, for_words=for_words, bulk=bulk
            )
        )

    def load(
        self, path: Path, placement: Placement, task: Task | None, bulk: bool
    ) -> Job[AnyModel]:
        key = (path, path.stat().st_mtime_ns, placement.runtime, placement.device, task, bulk)
        if key not in self._open:
            self._open = dict(list(self._open.items())[1 - MODELS_KEPT_OPEN :])
            self._open[key] = yield from super().load(path, placement, task, bulk)
        return self._open[key]

    def toggle(self, setting: str) -> None:
        flipped = not getattr(self.preferences, setting)
        self.preferences = self.preferences.model_copy(update={setting: flipped})
        self.preferences.save()

    def sampling(self, given: Sampling) -> Sampling:
        return self.preferences.sampling.model_copy(update=given.model_dump(exclude_unset=True))

    def confirm(self, question: str) -> bool:
        """The answer is the next line, which runs the command again if it is yes."""
        if not self._confirmed:
            self._unconfirmed = self._line
            raise Question(f"{question} Type y or n.")
        return True

    def _command(self, line: str) -> Job[None]:
        name, _, rest = line[1:].partition(" ")
        name = ALIASES.get(name.lower(), name.lower()) or "help"
        if name not in self.commands:
            slashed = [f"/{known}" for known in self.commands]
            raise UserError(f"There is no command /{name}. {suggest(f'/{name}', slashed)}")
        command = self.commands[name]
        arguments = split_arguments(rest, command)
        if "-" in arguments and not command.takes_free_text:
            raise UserError("The chat is using standard input. Give a file instead of -.")
        call = command.call(arguments, self)
        if name == "train" and self.interactive and not {"--help", "-h"} & set(arguments):
            yield TrainingAsked(arguments)
            return
        streamed = []
        for event in call.events:
            if self.stop.is_set() and name != "train":
                break
            if not (call.json or isinstance(event, Dumped)) or isinstance(event, Notice):
                streamed += [event.text] if isinstance(event, Text) else []
                yield event
            elif not isinstance(event, Text | Progress):
                yield Text("".join(line + "\n" for line in to_lines(event, ascii_only=False)))
            if isinstance(event, Trained):
                yield from self.use(Path(event.path))
        if streamed and name != "retry":
            self.transcript.append((line, "".join(streamed).rstrip("\n")))

    def _paced(self, text: str) -> Job[int]:
        """Returns how much of `text` was shown."""
        pace = self.preferences.pace if self.interactive else 0
        size = max(1, round(pace / 30)) if pace else max(1, len(text))
        for at in range(0, len(text), size):
            yield Text(text[at : at + size])
            if pace and self.stop.wait(size / pace):
                return min(len(text), at + size)
        return len(text)

    def _guarded(self, events: Iterator[Event]) -> Iterator[Event]:
        try:
            yield from events
        except Question as question:
            yield Notice(str(question))
        except Exception as error:
            yield Failed(explain(error))


class Question(UserError):
    pass
