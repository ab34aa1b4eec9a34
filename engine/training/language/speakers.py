"""Whether a corpus is a dialogue, and who speaks in it."""

from collections import Counter
from typing import Literal

from ...corpus.spool import Spool
from ...language.dialogue import TURN, Dialogue, detect_dialogue

SEARCHED_CHARACTERS = 4_000_000
# In prose, a word before a colon now and then looks like a speaker.
LEAST_SHARE_OF_COMMONEST = 0.004
# A public channel has thousands, and the model learns only the regulars.
MOST_SPEAKERS = 500


def find_dialogue(
    corpus: Spool, asked: Dialogue | Literal["none"] | None
) -> tuple[Dialogue | None, list[str]]:
    """How the text marks speakers, and their names, the commonest first."""
    if asked == "none":
        return None, []
    if asked != "play" and 2 * corpus.spoken_characters > corpus.characters:
        return "chat", [name for name, _ in corpus.turns.most_common(MOST_SPEAKERS)]
    # No source named the speakers, but plain text may be written as a play or a chat.
    texts = corpus.sample(SEARCHED_CHARACTERS)
    kind = asked or detect_dialogue(texts)
    if kind is None:
        return None, []
    turns = Counter(TURN[kind].findall("\n\n".join(texts))).most_common(MOST_SPEAKERS)
    return kind, [name for name, count in turns if count >= LEAST_SHARE_OF_COMMONEST * turns[0][1]]
