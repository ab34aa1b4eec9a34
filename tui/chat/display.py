"""Writes events into the transcript."""

from rich.text import Text as Styled

from ...plugins import Event, Text
from ..safety import printable
from ..views import view
from ..views.base import plain
from .events import Cleared, Failed, Replied, ReplyBegan, Undone
from .reply import Reply
from .transcript import Block, Transcript

INSPECTABLE_REPLIES = 20


class Display:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.colors = False
        self.writing: Reply | None = None
        self.replies: list[Reply] = []
        self._entered: Block | None = None
        self._turns: list[Block] = []

    def entered(self, line: str) -> None:
        self.writing = None
        self.transcript.follows = True
        self._entered = self.transcript.add(Styled.assemble(("\n> ", "bold cyan"), printable(line)))

    def show(self, event: Event) -> None:
        if isinstance(event, Text):
            self.writing = self.writing or Reply(self.transcript)
            self.writing.extend(event.text)
        elif isinstance(event, ReplyBegan):
            if self._entered not in self.transcript.blocks[-5:]:
                self.entered(event.line)  # /retry has taken its line off the screen.
            if self._entered:
                self._turns.append(self._entered)
            self.writing = Reply(self.transcript, event.lead)
        elif isinstance(event, Replied) and self.writing:
            self.writing.finish(event, self.colors)
            self.replies = [*self.replies, self.writing][-INSPECTABLE_REPLIES:]
        elif isinstance(event, Undone):
            self.transcript.remove_from(self._turns.pop())
            del self.replies[-1:]
        elif isinstance(event, Cleared):
            self.transcript.remove_from(None)
            self._turns, self.replies = [], []
        elif isinstance(event, Failed):
            self.transcript.add(plain(event.text, "red"))
        elif event.visible:
            self.transcript.add(view(event))

    def set_colors(self, colors: bool) -> None:
        if colors != self.colors:
            self.colors = colors
            for reply in self.replies:
                reply.draw(colors)

    def select(self, chosen: Reply | None, number: int | None) -> None:
        for reply in self.replies:
            if reply is chosen or reply.selected is not None:
                reply.selected = number if reply is chosen else None
                reply.draw(self.colors)
