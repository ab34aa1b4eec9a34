"""What the chat's own commands ask of the screen."""

from dataclasses import dataclass
from typing import ClassVar

from ...engine import Score
from ...plugins import Event


@dataclass(frozen=True)
class ChatEvent(Event):
    visible: ClassVar[bool] = False


@dataclass(frozen=True)
class ReplyBegan(ChatEvent):
    line: str
    lead: str
    """What the reply goes on from."""


@dataclass(frozen=True)
class Replied(ChatEvent):
    text: str
    """The whole turn as the model read and wrote it. The lead and the reply are its end."""
    score: Score | None


@dataclass(frozen=True)
class Undone(ChatEvent):
    pass


@dataclass(frozen=True)
class Cleared(ChatEvent):
    pass


@dataclass(frozen=True)
class Copied(ChatEvent):
    text: str


@dataclass(frozen=True)
class Left(ChatEvent):
    pass


@dataclass(frozen=True)
class TrainingAsked(ChatEvent):
    arguments: list[str]


@dataclass(frozen=True)
class StopAsked(ChatEvent):
    pass


@dataclass(frozen=True)
class Failed(Event):
    text: str
