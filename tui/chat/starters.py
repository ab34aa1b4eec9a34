"""The starters that answer until the user has a model of their own."""

from pathlib import Path

from ...engine import Conversation
from ...engine.models import store
from ...engine.models.scripts import script_shares

# The start of a long paste shows its script, and this runs at every key.
CHARACTERS_LOOKED_AT = 500
# One Hangul syllable says about as much as this many Latin letters.
LETTERS_PER_SYLLABLE = 3


class Starters:
    def __init__(self, first: Conversation) -> None:
        self.conversations = {first.model.path: first}
        self._paths = {path.stem: path for path in store.starter_paths()}

    def suited_to(self, text: str) -> Path | None:
        """None for text that neither reads better, such as `?`, `42` or Russian."""
        shares = script_shares(text[:CHARACTERS_LOOKED_AT])
        hangul, latin = shares.get("HANGUL", 0), shares.get("LATIN", 0)
        if not (hangul or latin):
            return None
        return self._paths.get("korean" if hangul * LETTERS_PER_SYLLABLE > latin else "english")
