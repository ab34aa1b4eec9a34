"""Text that a model writes into the transcript, and what it thought of each token."""

from rich.style import Style
from rich.text import Text

from ...engine.language.scoring import TokenScore
from ..safety import printable
from ..views.language import surprise_style
from .alignment import locate
from .events import Replied
from .transcript import Transcript

# Only the last block is laid out again as text arrives, so a long reply is kept in several.
BLOCK_CHARACTERS = 3000


class Reply:
    def __init__(self, transcript: Transcript, lead: str = "") -> None:
        self._transcript = transcript
        self._lead = len(lead)
        self._text = printable(lead)
        self.tokens: list[tuple[int, int, TokenScore]] = []
        """The generated ones, each with its start and end."""
        self.selected: int | None = None
        self._block = transcript.add(self._styled(colors=False))

    def extend(self, text: str) -> None:
        self._text += printable(text)
        if len(self._text) > BLOCK_CHARACTERS:
            done, _, self._text = self._text.rpartition("\n" if "\n" in self._text else " ")
            if not done:
                done, self._text = self._text, ""
            self._transcript.replace(self._block, self._styled(False, done))
            self._lead, self._block = 0, self._transcript.add("")
        self.draw(colors=False)

    def finish(self, replied: Replied, colors: bool) -> None:
        if replied.score:
            hidden = len(replied.text) - len(self._text)
            places = locate((token.text for token in replied.score.tokens), replied.text)
            self.tokens = [
                (max(start - hidden, self._lead), end - hidden, token)
                for (start, end), token in zip(places, replied.score.tokens, strict=True)
                if end - hidden > self._lead
            ]
        self.draw(colors)

    def draw(self, colors: bool) -> None:
        self._transcript.replace(self._block, self._styled(colors))

    def _styled(self, colors: bool, whole: str | None = None) -> Text:
        text = Text(self._text.rstrip("\n") if whole is None else whole)
        text.stylize("bold", 0, self._lead)
        for number, (start, end, token) in enumerate(self.tokens):
            style = Style.from_meta({"reply": id(self), "token": number})
            if colors:
                style += Style.parse(surprise_style(token.probability))
            if number == self.selected:
                style += Style(reverse=True)
            text.stylize(style, start, end)
        return text
