"""One spelling for each label."""

from collections.abc import Iterable, Iterator

from ...plugins import Document, Event, Notice, UserError
from ...plugins.cleaning import clean


def label_key(label: str) -> str:
    """Labels that differ only in case or padding are the same label."""
    return clean(label).strip().casefold()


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
            mapped = clean(self._map.get(label_key(label), label)).strip()
            self._seen[label] = self._spellings.setdefault(label_key(mapped), mapped) or None
        return self._seen[label]


def match_labels(found: Iterable[str], known: list[str]) -> dict[str, int]:
    """The place in a model's labels of each label that a corpus has."""
    places = {label_key(label): place for place, label in enumerate(known)}
    found = sorted(set(found))
    if strange := [label for label in found if label_key(label) not in places]:
        raise UserError(
            f"The corpus has the labels {', '.join(strange[:8])}, and the model has "
            f"{', '.join(known[:8])}.\nSay which is which: --label-map {strange[0]}={known[0]},..."
        )
    return {label: places[label_key(label)] for label in found}


def labelled(found: Iterable[Document | Event]) -> Iterator[Document | Event]:
    """Leaves out the documents that have no label, and says so."""
    kept = left_out = 0
    for piece in found:
        if isinstance(piece, Document) and piece.label is None:
            left_out += not piece.continues
        else:
            kept += isinstance(piece, Document)
            yield piece
    if not kept:
        raise UserError(
            "The corpus has no labels. Give a table with a label column (--label-column names it), "
            "or one folder for each label."
        )
    if left_out:
        yield Notice(f"Skipped {left_out:,} with no label.")
