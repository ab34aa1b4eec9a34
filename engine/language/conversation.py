"""Turns of talk with a model whose state carries from one to the next."""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass

from ...plugins import Text
from .core import Bookmark
from .dialogue import SPEAKER
from .model import LanguageModel, Sample
from .sampling import Sampling
from .scoring import Score
from .search import Prediction

AFTER_NAME = {"play": ":\n", "chat": ": "}
AFTER_TURN = {"play": "\n\n", "chat": "\n"}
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
        # The user speaks under a name that the model knows.
        self._user = next(self._speakers_after(".", seed=0), NEUTRAL_SPEAKER)

    @property
    def bookmark(self) -> Bookmark | None:
        return self.turns[-1].after if self.turns else None

    def begin(self, line: str, seed: int | None = None) -> Turn:
        """Add a turn. `reply` then fills it."""
        prompt = lead = line
        if self._dialogue:
            after_name, after_turn = AFTER_NAME[self._dialogue], AFTER_TURN[self._dialogue]
            if re.fullmatch(rf"{SPEAKER}:\s*", line):
                prompt = lead = line.rstrip().removesuffix(":") + after_name
            else:
                said = self._as_user(line)
                others = (n for n in self._speakers_after(said, seed) if not said.startswith(n))
                speaker = self.speaker or next(others, None)
                lead = speaker + after_name if speaker else ""
                prompt = said + after_turn + lead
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

    def _as_user(self, line: str) -> str:
        if not self._dialogue or re.match(rf"{SPEAKER}:\s", line):
            return line
        return self._user + AFTER_NAME[self._dialogue] + line

    def _speakers_after(self, said: str, seed: int | None) -> Iterator[str]:
        """Who might speak next. Left to itself, the model may just go on with an open sentence."""
        if self._dialogue:
            prompt = said[-200:] + AFTER_TURN[self._dialogue]
            naming = Sampling(length=32, seed=seed, stop=["\n"])
            for event in self.model.stream(prompt, naming, 8, self.bookmark):
                if isinstance(event, Sample) and (name := re.match(f"({SPEAKER}):", event.text)):
                    yield name[1]
