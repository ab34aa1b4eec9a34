"""What a corpus holds."""

from rich.console import Group, RenderableType

from ...engine.corpus.overview import Overview
from ..safety import one_line
from .base import facts, view
from .cloud import TerminalCloud

LABELS_SHOWN = 12


@view.register
def _(event: Overview) -> RenderableType:
    labels = [f"{label} {count:,}" for label, count in list(event.labels.items())[:LABELS_SHOWN]]
    if len(event.labels) > LABELS_SHOWN:
        labels.append("...")
    about = [
        ("documents", event.documents),
        ("characters", event.characters),
        ("words", event.words),
        ("labels", ", ".join(labels)),
        ("lengths", ", ".join(f"{name} {size:,}" for name, size in event.lengths.items())),
        ("skipped", event.skipped or None),
        *((f"document {n}", one_line(text[:120])) for n, text in enumerate(event.first, 1)),
    ]
    return Group(facts(about), "", TerminalCloud(event.common_words))
