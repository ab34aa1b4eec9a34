"""One spelling for each label."""

from ...plugins import UserError
from ...plugins.cleaning import label_key, tidy_label


class Labels:
    """Applies `--label-map`, and keeps the first spelling met of each label."""

    def __init__(self, label_map: str | None) -> None:
        self._map: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._seen: dict[str, str | None] = {}
        for pair in filter(str.strip, (label_map or "").split(",")):
            old, equals, new = pair.partition("=")
            if not equals:
                raise UserError(
                    f"Cannot read --label-map at '{pair}'. Write it as 0=negative,1=positive."
                )
            self._map[label_key(old)] = new.strip()

    def drops(self, label: str) -> bool:
        return bool(self._map) and self._map.get(label_key(label)) == ""

    def spell(self, label: str) -> str | None:
        """None for a blank label."""
        if label not in self._seen:
            mapped = tidy_label(self._map.get(label_key(label), label))
            self._seen[label] = self._spellings.setdefault(label_key(mapped), mapped) or None
        return self._seen[label]
