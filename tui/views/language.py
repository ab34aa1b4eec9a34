"""Predictions, scores and evaluations."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ...engine import Evaluation, Prediction, Score
from ..commands.generate import Predicted
from ..safety import one_line
from .base import bar, facts, percent, plain, view

# The least probability of each look. Bold and underline carry it where there is no colour.
SURPRISE = ((0.5, "green"), (0.1, "default"), (0.01, "bold yellow"), (0.0, "underline red"))
LEGEND = ("over 50%", "over 10%", "over 1%", "under 1%")


def surprise_style(probability: float) -> str:
    return next(style for least, style in SURPRISE if probability >= least)


def legend() -> Text:
    keys = (Text(label, style) for label, (_, style) in zip(LEGEND, SURPRISE, strict=True))
    return Text("  ").join(keys)


def prediction_bars(
    predictions: Sequence[Prediction], lead: str, width: int, in_panel: slice | None = None
) -> Table:
    """Each prediction after `lead`, the dimmed end of the text that it would be appended to.

    A panel's column holds a slice of them, and shows the lead only where they complete it.
    """
    whole_lead = in_panel is None
    grid = Table.grid(padding=(0, 1), expand=not whole_lead)
    grid.add_column(no_wrap=True, ratio=1)
    grid.add_column(no_wrap=True, min_width=width)
    grid.add_column(justify="right", style="dim", min_width=5)
    best = max((prediction.probability for prediction in predictions), default=1) or 1
    for prediction in predictions[in_panel or slice(None)]:
        shown = prediction.text.replace(" ", "·") if prediction.text.isspace() else prediction.text
        before = lead if whole_lead or not shown[:1].isspace() else ""
        shown = shown if whole_lead else shown.lstrip(" ")
        text = Text.assemble((one_line(before), "dim"), (one_line(shown), "bold"))
        grid.add_row(
            text, bar(prediction.probability / best, width), percent(prediction.probability)
        )
    return grid


@view.register
def _(event: Predicted) -> RenderableType:
    if not event.predictions:
        return plain("The model expects no word here.", "dim")
    lead = event.prompt if len(event.prompt) <= 16 else "…" + event.prompt[-15:]
    return prediction_bars(event.predictions, lead, 16)


@view.register
def _(event: Score) -> RenderableType:
    text = Text().join(
        plain(token.text, surprise_style(0 if token.unknown else token.probability))
        for token in event.tokens
    )
    figures = f"{event.bits_per_char:.2f} bits per character, log probability "
    figures += f"{event.log_probability:.2f}"
    if event.spelling_bits:
        figures += f", and {event.spelling_bits:,.0f} bits to spell what the tokens leave out"
    return Group(text, legend(), plain(figures, "dim"))


@view.register
def _(event: Evaluation) -> RenderableType:
    bits = f"{event.bits_per_char:.3f}"
    if (spelling := event.spelling_bits / event.characters) >= 0.0005:
        bits += f", of which {spelling:.3f} to spell what the tokens leave out"
    rows = [
        ("bits per character", bits),
        ("loss", f"{event.loss:.4f} nats per token"),
        ("perplexity", f"{event.perplexity:,.2f}"),
        ("tokens", f"{event.tokens:,}, of which {event.unknown:,} unknown"),
    ]
    if event.words is not None:
        hits = f"{percent(event.top1)} first, {percent(event.top3)} in the top three"
        rows.append(("next word", f"{hits}, of {event.words:,} words"))
        rows.append(("keystrokes saved", f"{percent(event.keystrokes_saved)}"))
    if event.memory or event.words is not None:
        rows.append(("memory", "on" if event.memory else "off; `next` has it, so try --memory"))
    return facts(rows)
