"""The starters that answer until the user has a model of their own."""

from pathlib import Path

from ...engine import Conversation
from ...engine.models import store
from ...engine.models.scripts import is_korean, script_shares

# The start of a long paste shows its script, and this runs at every key.
CHARACTERS_LOOKED_AT = 500


class Starters:
    def __init__(self, first: Conversation) -> None:
        self.conversations = {first.model.path: first}
        self._paths = {path.stem: path for path in store.starter_paths()}

    def suited_to(self, text: str) -> Path | None:
        """None for text that neither reads better, such as `?`, `42` or Russian."""
        start = text[:CHARACTERS_LOOKED_AT]
        if is_korean(start):
            return self._paths.get("korean")
        return self._paths.get("english") if "LATIN" in script_shares(start) else None
