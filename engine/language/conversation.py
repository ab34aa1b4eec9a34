"""Turns of talk with a model whose state carries from one to the next."""

import re
from collections.abc import Generator
from dataclasses import dataclass

from ...plugins import Text
from .core import Bookmark
from .dialogue import AFTER_NAME, AFTER_TURN, SPEAKER
from .model import LanguageModel
from .sampling import Sampling
from .scoring import Score
from .search import Prediction
from .speakers import Speakers, is_placeholder

NEUTRAL_SPEAKER = "YOU"


@dataclass
class Turn:
    line: str
    """What the user typed."""
    before: Bookmark | None
    prompt: str
    """The line as the model read it."""
    lead: str
    """What the reply visibly goes on from: the line itself, or a speaker's name."""
    reply: str = ""
    tokens: int = 0
    after: Bookmark | None = None


class Conversation:
    """A model of dialogue answers with one turn, as `speaker` if set. Others continue the line."""

    def __init__(self, model: LanguageModel, speaker: str | None = None) -> None:
        self.model = model
        self.speaker = speaker
        self.turns: list[Turn] = []
        self._dialogue = model.record.dialogue
        self._speakers = Speakers(model) if self._dialogue else None

    @property
    def speakers(self) -> list[str]:
        """The model's main speakers. Empty unless it learned from dialogue."""
        return self._speakers.names if self._speakers else []

    def knows(self, speaker: str) -> bool:
        """Whether the model can answer as `speaker`, in any letter case. If not, another does."""
        return self._known(speaker) is not None

    @property
    def bookmark(self) -> Bookmark | None:
        return self.turns[-1].after if self.turns else None

    def begin(self, line: str, seed: int | None = None) -> Turn:
        """Add a turn. `reply` then fills it."""
        prompt = lead = line
        if self._dialogue and self._speakers:
            name, colon, words = line.partition(":")
            if colon and not words.strip() and (speaker := self._known(name)):
                prompt = ""
            else:
                said = self._as_user(line)
                speaker = self._known(self.speaker) or self._speakers.answering(
                    said, said.partition(":")[0], self.bookmark, seed
                )
                prompt = said + AFTER_TURN[self._dialogue]
            label = speaker + AFTER_NAME[self._dialogue] if speaker else ""
            prompt += label
            lead = "" if speaker and is_placeholder(speaker) else label
        self.turns.append(Turn(line, self.bookmark, prompt, lead, after=self.bookmark))
        return self.turns[-1]

    def reply(self, turn: Turn, sampling: Sampling | None = None) -> Generator[Text]:
        """Stream the reply. If the caller stops early, the model remembers what was shown."""
        sampling = sampling or Sampling()
        gap = AFTER_TURN[self._dialogue] if self._dialogue else "\n"
        if self._dialogue:
            sampling = sampling.model_copy(update={"stop": [*sampling.stop, gap]})
        ended = False
        try:
            for event in self.model.stream(turn.prompt, sampling, after=turn.before):
                if isinstance(event, Text):
                    turn.reply += event.text
                    yield event
                else:
                    turn.tokens, ended = event.tokens, event.ended
        finally:
            # A long reply's start no longer shows in the state, and reading it would delay Esc.
            text = (turn.prompt + turn.reply)[-2000:].rstrip("\n") + gap
            turn.after = None if ended else self.model.remember(text, turn.before)

    def say(self, line: str, sampling: Sampling | None = None) -> str:
        """The whole reply to `line`. In a dialogue, it starts with the speaker's name."""
        turn = self.begin(line, sampling.seed if sampling else None)
        reply = "".join(piece.text for piece in self.reply(turn, sampling))
        return turn.lead + reply if self._dialogue else reply

    def undo(self) -> Turn | None:
        return self.turns.pop() if self.turns else None

    def predict(self, typing: str, k: int) -> list[Prediction]:
        """Next words for a line that is still being typed."""
        return self.model.next(self._as_user(typing[-500:]), k, after=self.bookmark)

    def inspect(self, turn: Turn, alternatives: int) -> Score:
        """The probability of each token of a turn, with what else the model considered."""
        text = turn.prompt + turn.reply
        return self.model.score(text, alternatives=alternatives, after=turn.before)

    def _known(self, speaker: str | None) -> str | None:
        return self._speakers.find(speaker) if self._speakers and speaker else None

    def _as_user(self, line: str) -> str:
        """The user speaks under a name that the model knows, unless the line gives one."""
        if not self._dialogue or not self._speakers:
            return line
        named = re.match(rf"({SPEAKER}):\s", line)
        if named and (not self._speakers.nameless or named[1] in self.speakers):
            return line
        names = sorted(self.speakers) if self._speakers.nameless else self.speakers
        answers = self._known(self.speaker)
        user = next((name for name in names if name != answers), NEUTRAL_SPEAKER)
        return user + AFTER_NAME[self._dialogue] + line
