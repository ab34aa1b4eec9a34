"""Turns of talk with a model whose state carries from one to the next."""

import re
from collections.abc import Generator
from dataclasses import dataclass, replace

from ...plugins import Text
from ...plugins.sampling import Sampling
from .contexts import weigh_contexts
from .core import Bookmark
from .dialogue import AFTER_NAME, AFTER_TURN, SPEAKER, is_placeholder, usual_user
from .memory import REMEMBERED_CHARACTERS
from .model import LanguageModel
from .replies import Cue, best_reply
from .scoring import Score, TokenScore
from .search import Prediction

NEUTRAL_SPEAKER = "YOU"
BLANK_LINE = "..."
# Older text than this no longer shows in the state, and reading it would delay a key.
READ_CHARACTERS = 2000
REPLIES_AVOIDED = 20


@dataclass
class Turn:
    line: str
    """What the user typed."""
    before: Bookmark | None
    prompt: str
    """The line as the model read it."""
    lead: str
    """What the reply visibly goes on from: the line itself, a speaker's name, or nothing."""
    label: str = ""
    """In a dialogue, the end of the prompt that names who answers."""
    reply: str = ""
    tokens: int = 0
    """Of all the replies that were drawn."""
    reply_tokens: int = 0
    chopped: bool = False
    """Whether the limit on its length ended the reply."""
    ended: bool = False
    """Whether the model ended its document with the reply."""
    stands_alone: bool = False
    """Whether it is answered without the talk before it."""
    after: Bookmark | None = None

    @property
    def context(self) -> Bookmark | None:
        return None if self.stands_alone else self.before


class Conversation:
    """A model of dialogue answers with one turn, as `speaker` if set. Others continue the line."""

    def __init__(
        self, model: LanguageModel, speaker: str | None = None, *, eager: bool = False
    ) -> None:
        """With `eager`, a turn's first token comes at once, and only the rest is picked."""
        self.model = model
        self.speaker = speaker
        self._eager = eager
        self.turns: list[Turn] = []
        self._dialogue = dialogue = model.record.dialogue
        self._speakers = model.speakers
        self._after_name = AFTER_NAME[dialogue] if dialogue else ""
        self._after_turn = AFTER_TURN[dialogue] if dialogue else "\n"
        self._answers = model.record.answers
        self._undone: list[Turn] = []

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
        turn = Turn(line, self.bookmark, prompt=line, lead=line, after=self.bookmark)
        if self._speakers:
            name, colon, words = line.partition(":")
            if colon and not words.strip() and (speaker := self._known(name)):
                said = ""  # A bare "ROMEO:" hands the turn to him.
            else:
                questions = self.model.questions
                said = self._as_user(questions.nearest(line) if questions else line)
                turn.stands_alone = self._answers
                speaker = self._known(self.speaker) or self._speakers.answering(
                    said, said.partition(":")[0], turn.context, seed
                )
            turn.label = speaker + self._after_name if speaker else ""
            turn.prompt = said + self._after_turn + turn.label if said else turn.label
            is_unnamed = self._answers or (speaker and is_placeholder(speaker))
            turn.lead = "" if is_unnamed else turn.label
        self.turns.append(turn)
        return turn

    def reply(self, turn: Turn, sampling: Sampling | None = None) -> Generator[Text]:
        """Stream the reply. If the caller stops early, the model remembers what was shown."""
        sampling = sampling or Sampling()
        if sampling.whole_words is None:
            sampling = sampling.model_copy(update={"whole_words": True})
        try:
            if self._dialogue:
                yield from self._answer(turn, sampling)
            else:
                yield from self._go_on(turn, sampling)
        finally:
            self._end(turn)

    def recall(self, line: str, reply: str) -> Turn:
        """Add a turn that was answered before, as when a client sends the talk so far."""
        turn = self.begin(line, seed=0)
        turn.reply = reply
        self._end(turn)
        return turn

    def _end(self, turn: Turn) -> None:
        text = (turn.prompt + turn.reply)[-READ_CHARACTERS:].rstrip("\n") + self._after_turn
        starts_afresh = turn.ended and not self._dialogue
        turn.after = None if starts_afresh else self.model.remember(text, turn.before)

    def say(self, line: str, sampling: Sampling | None = None) -> str:
        """The whole reply to `line`. In a dialogue, it starts with the speaker's name, if any."""
        turn = self.begin(line, sampling.seed if sampling else None)
        reply = "".join(piece.text for piece in self.reply(turn, sampling))
        return turn.lead + reply if self._dialogue else reply

    def undo(self) -> Turn | None:
        """Take back the last turn. Unless it has a seed, the next reply will be another."""
        if not self.turns:
            return None
        self._undone = [*self._undone[1 - REPLIES_AVOIDED :], self.turns.pop()]
        return self._undone[-1]

    def predict(self, typing: str, k: int, memory: bool = True) -> list[Prediction]:
        """Next words for a line that is still being typed. `memory` draws on the whole talk."""
        # The start moves in leaps, so that most keys only add to what has been read.
        start = max(0, len(typing) // READ_CHARACTERS - 1) * READ_CHARACTERS
        prompt = self._as_user(typing[start:])
        so_far = self._said_so_far()[-REMEMBERED_CHARACTERS:] + typing[-REMEMBERED_CHARACTERS:]
        after = None if self._has_ended or self._answers else self.bookmark
        return self.model.next(prompt, k, memory=memory, after=after, so_far=so_far)

    def inspect(self, turn: Turn, alternatives: int) -> Score:
        """The probability of each token of a turn, with what else the model considered."""
        text = turn.prompt + turn.reply
        return self.model.score(text, alternatives=alternatives, after=turn.context)

    def reply_scores(self, turn: Turn, alternatives: int) -> list[TokenScore]:
        """The same for the reply alone. Its first token may have held the prompt's last space."""
        left, scores = len(turn.reply), []
        for score in reversed(self.inspect(turn, alternatives).tokens if left else []):
            scores.append(replace(score, text=score.text[-left:]))
            if (left := left - len(score.text)) <= 0:
                break
        return scores[::-1]

    def cue(self, turn: Turn) -> Cue:
        """What the replies to a turn of a dialogue are judged by."""
        blank_prompt = self._as_user(BLANK_LINE) + self._after_turn + turn.label
        said = turn.prompt.removesuffix(turn.label)
        contexts = weigh_contexts(self.model.core, said, turn.context)
        return Cue(turn.line, turn.prompt, contexts, blank_prompt)

    @property
    def _has_ended(self) -> bool:
        return bool(self.turns) and self.turns[-1].ended

    def _answer(self, turn: Turn, sampling: Sampling) -> Generator[Text]:
        avoid = [turn.line, *(earlier.reply for earlier in self.turns[-REPLIES_AVOIDED:])]
        if sampling.seed is None:
            avoid += [undone.reply for undone in self._undone if undone.line == turn.line]
        if self._answers:  # A question that is asked again has the same answer.
            avoid = []
        reply = yield from best_reply(self.model.core, self.cue(turn), sampling, avoid, self._eager)
        turn.reply, turn.tokens, turn.ended = reply.text, reply.tokens, reply.ended
        turn.reply_tokens, turn.chopped = reply.own_tokens, reply.chopped

    def _go_on(self, turn: Turn, sampling: Sampling) -> Generator[Text]:
        # "Ma" may go on as "Maria" in a list of names, but "Hello" is no start of "Helloween".
        is_open = turn.prompt[-1:].isspace() or not self.model.habits.spaces_words
        manner = "free" if is_open else "apart"
        for event in self.model.stream(turn.prompt, sampling, 1, turn.before, manner):
            if isinstance(event, Text):
                turn.reply += event.text
                yield event
            else:
                turn.tokens, turn.ended = event.tokens, event.ended
                turn.reply_tokens, turn.chopped = event.tokens, event.chopped

    def _said_so_far(self) -> str:
        """The end of the talk, without the speakers' labels."""
        between, said = "\n" if self._dialogue else "", ""
        for turn in reversed(self.turns):
            if len(said) >= REMEMBERED_CHARACTERS:
                break
            said = f"{turn.line}{between}{turn.reply[-REMEMBERED_CHARACTERS:]}\n{said}"
        return said

    def _known(self, speaker: str | None) -> str | None:
        return self._speakers.find(speaker) if self._speakers and speaker else None

    def _as_user(self, line: str) -> str:
        """The user speaks under a name that the model knows, unless the line gives one."""
        if not self._speakers:
            return line
        named = re.match(rf"({SPEAKER}):\s", line)
        takes_any_name = not (self._speakers.nameless or self._answers)
        if named and (takes_any_name or named[1] in self.speakers):
            return line
        names = self.speakers if self._answers else usual_user(self.speakers)
        answers = self._known(self.speaker)
        user = next((name for name in names if name != answers), NEUTRAL_SPEAKER)
        # A line break would end the user's turn.
        words = line.replace("\n", " ") if self._dialogue == "chat" else line
        return user + self._after_name + words
