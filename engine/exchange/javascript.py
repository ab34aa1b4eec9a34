"""What JavaScript needs beside a graph: assets/web/model.mjs, and the facts of the model."""

import json
import re
from typing import Any

from ...plugins import Sampling, UserError
from ...plugins.registry import BUILT_IN
from ...plugins.tokenizers.word import NO_SPACE_AFTER, NO_SPACE_BEFORE
from ..language import replies
from ..language.conversation import Conversation
from ..language.model import LanguageModel
from ..loading.opening import AnyModel
from ..models.record import Record
from ..models.shapes import state_names
from ..models.store import assets
from ..models.summary import describe_model
from ..models.vocabulary import Vocabulary

# What Python's \s matches. JavaScript's differs in a few characters.
SPACES = r"\t-\r\x1c-\x1f\x85\p{Z}"
# A page draws one reply, where the chat picks among many, so it draws more carefully.
ONE_DRAW_TEMPERATURE, ONE_ANSWER_TEMPERATURE = 0.55, 0.1
MARK = "\0"


def module_source() -> str:
    return (assets() / "web" / "model.mjs").read_text("utf-8")


def module_for(model: AnyModel) -> str:
    """The module with its model's facts, so that `load` needs only the runtime and the graph."""
    source = module_source().replace(
        "load(ort, graph, about) {", "load(ort, graph, about = ABOUT) {"
    )
    return f"{source}\nexport const ABOUT = JSON.parse({json.dumps(json.dumps(about(model)))});\n"


def check_expressible(record: Record) -> None:
    is_in_graph = record.task == "classify" and Vocabulary.of(record).tokenizer.pattern()
    if record.tokenizer.package != BUILT_IN and not is_in_graph:
        raise UserError(
            f"JavaScript cannot run the tokenizer {record.tokenizer.name}, a Python plugin.\n"
            "Train with char, word or bpe, or export the .onnx file alone."
        )


def about(model: AnyModel) -> dict[str, Any]:
    record, special, shape = model.record, model.record.special, model.record.architecture
    facts = {
        "name": model.name,
        "description": describe_model(record),
        "credits": record.credits,
        "labels": record.labels,
        "specialIds": special.ids,
        **special.model_dump(exclude={"other"}),
        **_tokenizer(record),
    }
    if not isinstance(model, LanguageModel):
        limit = record.classification and record.classification.first_characters
        return facts | {"firstCharacters": limit}
    sizes = shape.model_dump(include={"layers", "hidden", "context"})
    own = {"states": state_names(shape), "ends": record.ends, "first": model.core.beginning.last}
    return facts | sizes | own | {"opening": model.core.opening, "talk": _talk(model)}


def _tokenizer(record: Record) -> dict[str, Any]:
    tokenizer = Vocabulary.of(record).tokenizer
    if record.task == "classify" and tokenizer.pattern():
        return {"vocabulary": [], "pattern": "."}
    state = tokenizer.state() or {}
    return {
        "vocabulary": record.vocabulary,
        "pattern": _in_javascript(state.get("pattern", ".")),
        "merges": state.get("merges"),
        "lowercase": tokenizer.normalize("A") == "a",
        "spacing": _spacing(getattr(tokenizer, "marks", None)),
    }


def _in_javascript(pattern: str) -> str:
    """For the built-in patterns alone. JavaScript's own \\w knows only ASCII."""
    for python, javascript in (
        ("(?s)", ""),
        (r"[^\W_]", r"[\p{L}\p{N}]"),
        (r"[^\w\s]", rf"[^\p{{L}}\p{{N}}_{SPACES}]"),
        (r"[^\S\n]", rf"(?:(?!\n)[{SPACES}])"),
        (r"[^\S ]", rf"(?:(?! )[{SPACES}])"),
        (r"\S", rf"[^{SPACES}]"),
    ):
        pattern = pattern.replace(python, javascript)
    return re.sub(r"\\U([0-9a-f]{8})", r"\\u{\1}", pattern)


def _spacing(marks: str | None) -> dict[str, str] | None:
    """A space goes between two tokens if the first matches `after`, and the second `before`."""
    if marks is None:
        return None
    if marks == "spaced":
        return {"after": r"[\p{L}\p{N}][\p{M}\u200c\u200d]*$", "before": r"^[\p{L}\p{N}]"}

    def none_of(characters: frozenset[str]) -> str:
        return "^(?![" + "".join(rf"\u{ord(own):04x}" for own in sorted(characters)) + "]$)"

    return {"after": none_of(NO_SPACE_AFTER), "before": none_of(NO_SPACE_BEFORE)}


def _talk(model: LanguageModel) -> dict[str, Any] | None:
    """How the chat frames a turn."""
    record = model.record
    if not record.dialogue:
        return None
    turn = Conversation(model).begin(MARK, seed=0)
    before, _, after = turn.prompt.partition(MARK)
    drawing = replies.for_drawing(model.core, Sampling())
    temperature = ONE_ANSWER_TEMPERATURE if record.answers else ONE_DRAW_TEMPERATURE
    return {
        "before": before,
        "after": after,
        "between": after.removesuffix(turn.label),
        "name": turn.lead,
        "remembers": not record.answers,
        "options": {"length": 2 * drawing.length, "stop": drawing.stop, "temperature": temperature},
    }
