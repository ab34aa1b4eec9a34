"""Verdicts, and a classifier's evaluation."""

from rich.console import Group, RenderableType
from rich.text import Text

from ...engine import ClassifierEvaluation, Verdict
from ..safety import one_line
from .base import bar, facts, percent, plain, table, view

MOST_LABELS_IN_MATRIX = 12
# Shares of the strongest effect.
MARKED_FROM, BOLD_FROM = 0.15, 0.5


@view.register
def _(verdict: Verdict) -> RenderableType:
    if verdict.label is None or verdict.probability is None:
        return plain(f"No label: {verdict.reason}.", "yellow")
    headline = Text("  ").join(
        [
            plain(verdict.label, "bold"),
            plain(percent(verdict.probability)),
            bar(verdict.probability, 16),
        ]
    )
    if not verdict.words:
        return headline
    text = plain(verdict.text)
    strongest = max(0.5, *(abs(word.effect) for word in verdict.words))
    for word in verdict.words:
        if (share := abs(word.effect) / strongest) >= MARKED_FROM:
            colour = "green" if word.effect > 0 else "underline red"
            style = f"{colour} bold" if share >= BOLD_FROM else colour
            text.stylize(style, word.start, word.start + len(word.text))
    ranked = sorted(verdict.words, key=lambda word: -word.effect)
    sides = {
        "for": [w for w in ranked if w.effect > 0],
        "against": [w for w in ranked[::-1] if w.effect < 0],
    }
    weights = (
        (
            side,
            ", ".join(
                f"{word.text} {word.effect:+.1f}" for word in words[:4] if abs(word.effect) >= 0.05
            ),
        )
        for side, words in sides.items()
    )
    return Group(headline, text, facts(weights))


@view.register
def _(event: ClassifierEvaluation) -> RenderableType:
    baseline = f"always the commonest label: {percent(event.majority_baseline)}"
    unknown = ", ".join(f"{label} ({count:,})" for label, count in event.unknown_labels.items())
    overall = facts(
        [
            ("accuracy", f"{event.accuracy:.2%} of {event.count:,} ({baseline})"),
            ("calibration error", f"{event.calibration_error:.3f}"),
            ("labels it lacks", unknown[:200]),
        ]
    )
    said = [f"said {label}" for label in event.labels if len(event.labels) <= MOST_LABELS_IN_MATRIX]
    columns = ["label", "precision", "recall", "count", *said]
    rows = (
        [
            label,
            percent(figures.precision),
            percent(figures.recall),
            figures.count,
            *row[: len(said)],
        ]
        for (label, figures), row in zip(event.labels.items(), event.confusion, strict=True)
    )
    parts: list[RenderableType] = [overall, "", table(columns, rows, columns[1:])]
    if event.mistakes:
        mistakes = (
            [m.label, m.predicted, percent(m.probability), one_line(m.text[:100])]
            for m in event.mistakes
        )
        parts += ["", table(["is", "said", "sure", "the most confident mistakes"], mistakes)]
    return Group(*parts)
