"""sample, next and score."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import typer

from ...engine import Placement, Prediction, Sample, Sampling
from ...engine.language.originality import TrainingText
from ...plugins import Event, Notice, Text
from ..safety import one_line
from ..session import Session
from .arguments import ModelName
from .piped import piped_prompt

Prompt = Annotated[str, typer.Argument(help="The text to go on from.", show_default=False)]


@dataclass(frozen=True)
class Predicted(Event):
    prompt: str
    predictions: list[Prediction]


def sample(
    prompt: Annotated[
        str | None, typer.Argument(help="The text to go on from. Without it, what is piped in.")
    ] = None,
    *,
    model: ModelName = None,
    n: Annotated[int, typer.Option("-n", min=1, max=1_000_000, help="How many samples.")] = 1,
    novel: Annotated[
        bool, typer.Option("--novel", help="Leave out repeats and items of the training list.")
    ] = False,
    sampling: Sampling,
    placement: Placement,
    session: Session,
) -> Iterator[Event]:
    """Continue a prompt, or write from the start."""
    if prompt is None:
        prompt = (yield from piped_prompt()) if session.offers_stdin else ""
    # A shell makes a real line break hard to type.
    stops = [form for stop in sampling.stop for form in {stop, stop.replace("\\n", "\n")}]
    sampling = session.sampling(sampling.model_copy(update={"stop": stops}) if stops else sampling)
    opened = yield from session.language_model(model, placement, prompt)
    opening, made = prompt, 0
    known = TrainingText.of(opened.core)
    for event in (opened.novel if novel else opened.stream)(prompt, sampling, n):
        if isinstance(event, Sample):
            yield Text("\n")
            yield event
            made += 1
            if known and (copied := known.copied(event.text)):
                yield Notice(
                    f"This copies the training text, as at “{one_line(copied.strip()[:50])}…”"
                )
            is_item = opened.record.ends and len(event.text) < 80 and "\n" not in event.text
            opening = prompt if is_item else "\n" + prompt
        elif isinstance(event, Text):
            yield Text(opening + event.text)
            opening = ""
        else:
            yield event
    if made < n and not novel:
        yield Notice(f"Only {made} of {n} items were short enough. Raise --length.")


def next_(
    prompt: Prompt = "",
    *,
    model: ModelName = None,
    k: Annotated[int, typer.Option("-k", help="How many predictions.")] = 10,
    tokens: Annotated[bool, typer.Option("--tokens", help="Raw tokens, not whole words.")] = False,
    memory: Annotated[
        bool, typer.Option("--memory/--no-memory", help="Also learn words from the prompt itself.")
    ] = True,
    placement: Placement,
    session: Session,
) -> Iterator[Event]:
    """Show the likeliest next words. A half-typed word is completed."""
    opened = yield from session.language_model(model, placement, prompt, for_words=True)
    yield Predicted(prompt, opened.next(prompt, k, tokens=tokens, memory=memory))


def score(
    text: Annotated[str, typer.Argument(help="The text to score.")],
    *,
    model: ModelName = None,
    placement: Placement,
    session: Session,
) -> Iterator[Event]:
    """Show how much each token of a text surprises the model."""
    opened = yield from session.language_model(model, placement, text, for_words=True)
    yield opened.score(text)
