"""Writes a model as one ONNX file, and checks that file against the weights."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...plugins import Event, Notice, Progress, UserError
from ...plugins.events import Job
from ...plugins.sampling import Sampling
from ..cells import CELLS
from ..classify.model import Classifier
from ..language.model import LanguageModel
from ..loading.opening import AnyModel, Placement, loading, on_runner, open_weights
from ..models.file import ModelFile
from ..runtimes.numpy_language import NumpyRuntime
from ..system.files import refuse_overwrite, write_atomically
from ..system.jobs import finish
from ..system.torch_check import need_torch
from .javascript import check_expressible, module_for
from .page import write_page

TOLERANCE = 1e-3
PROBE = Sampling(length=400, temperature=1, seed=0)


@dataclass(frozen=True)
class Exported(Event):
    path: str
    bytes: int
    max_difference: float
    """From the weights' own results: in logits, or in a classifier's probabilities."""
    int8: bool
    loss_increase: float
    """As a share of the loss, on text that the model wrote itself."""
    credits: list[str]
    module: str | None = None
    """The JavaScript file beside it."""


def export(
    model: str | Path,
    output: str | Path | None = None,
    *,
    int8: bool = False,
    javascript: bool = False,
    offline: bool = False,
    force: bool = False,
) -> Exported:
    """Export a model given by name or path, as `.onnx` or `.html`. The default is `NAME.onnx`."""
    return finish(exporting(model, output, int8, force, javascript, offline))


def exporting(
    model: str | Path,
    output: str | Path | None,
    int8: bool,
    force: bool,
    javascript: bool = False,
    offline: bool = False,
) -> Job[Exported]:
    file = open_weights(model, "export")
    ending = ("-int8" if int8 else "") + (".html" if offline else ".onnx")
    path = Path(output or file.path.stem + ending).expanduser()
    is_page = _is_page(path, javascript, offline)
    module = path.with_suffix(".mjs") if javascript else None
    for written in filter(None, (path, module)):
        refuse_overwrite(written, force)
    if is_page or javascript:
        check_expressible(file.record)
    original = yield from _reference(file)
    yield Progress("Building the graph")
    from ..graphs.model import build_graph, running_graph
    from ..runtimes.onnx_session import GraphRunner

    # That keeps a model that is stored in int8 as small as it is, with no loss.
    graph = running_graph(file) if is_page and not int8 else build_graph(file, int8)
    exported = on_runner(path, file.record, GraphRunner(graph))
    yield Progress("Checking it against the weights")
    difference, loss_increase = _compare(original, exported)
    if not (int8 or difference < TOLERANCE):
        raise UserError(
            f"The export differs from the weights by {difference:.2g}, so it was not written. "
            "The model may be unstable: train it with a lower --lr."
        )
    if isinstance(exported, Classifier) and not (
        is_page or exported.vocabulary.tokenizer.pattern()
    ):
        beside = "beside" if file.record.linear else "instead of"
        yield Notice(
            f"A graph cannot express the tokenizer {file.record.tokenizer.name}, so this export "
            f"takes token ids, `tokens` [batch, time], {beside} text."
        )
    content = (yield from write_page(original, graph, offline)) if is_page else graph
    write_atomically(path, content)
    if module:
        write_atomically(module, module_for(original).encode())
    figures = len(content), difference, int8, loss_increase
    return Exported(str(path), *figures, file.record.credits, module and str(module))


def _reference(file: ModelFile) -> Job[AnyModel]:
    """The model without a graph. Importing torch would take far longer than all else here."""
    record = file.record
    if record.task == "lm" and CELLS[record.architecture.cell].has_step:
        return LanguageModel(file.path, record, NumpyRuntime(record, file.weights()))
    need_torch("Checking this export")
    return (yield from loading(file.path, Placement(runtime="torch", device="cpu")))


def _is_page(path: Path, javascript: bool, offline: bool) -> bool:
    is_page = path.suffix.lower() in (".html", ".htm")
    if not is_page and path.suffix.lower() != ".onnx":
        raise UserError(f"An export's name should end in .onnx or .html, and {path} does not.")
    if offline and not is_page:
        raise UserError("--offline is for a web page. Give -o a name that ends in .html.")
    if javascript and is_page:
        raise UserError(
            "A page holds its JavaScript already. Leave out --js, or write an .onnx file."
        )
    return is_page


def _compare(original: AnyModel, exported: AnyModel) -> tuple[float, float]:
    if isinstance(original, Classifier) and isinstance(exported, Classifier):
        return _compare_classifiers(original, exported)
    assert isinstance(original, LanguageModel) and isinstance(exported, LanguageModel)
    return _compare_language(original, exported)


def _compare_classifiers(original: Classifier, exported: Classifier) -> tuple[float, float]:
    """On random runs of its commoner tokens."""
    random, join = np.random.default_rng(0), original.vocabulary.tokenizer.join
    tokens, linear = list(original.vocabulary.index)[:3000], original.record.linear
    if linear:
        tokens += [*linear.words[:2000], *linear.characters[:1000], "a"]
    texts = [join([tokens[at] for at in random.integers(len(tokens), size=n)]) for n in range(200)]
    expected, got = original.probabilities(texts), exported.probabilities(texts)
    logs, other_logs = np.log(expected + 1e-12), np.log(got + 1e-12)
    return float(np.abs(expected - got).max()), _loss_increase(logs, other_logs)


def _compare_language(original: LanguageModel, exported: LanguageModel) -> tuple[float, float]:
    """A model file holds no text of its corpus, so the model writes the text to compare on."""
    from ..language.scoring import log_normalizer

    core = original.core
    ids = core.vocabulary.ids_of(core.vocabulary.split("\n".join(exported.samples("", PROBE, 8))))
    tokens = np.resize(np.append(core.beginning.last, ids), (8, 48)).T.copy()
    logits, other = (
        model.core.runtime.run(tokens, model.core.runtime.zero_state(8))[0]
        for model in (original, exported)
    )
    logs, other_logs = (x - log_normalizer(x)[..., None] for x in (logits, other))
    return float(np.abs(logits - other).max()), _loss_increase(logs, other_logs)


def _loss_increase(logs: np.ndarray, other_logs: np.ndarray) -> float:
    """The expected loss over every outcome is far steadier than the loss of one that is drawn."""
    loss, other_loss = (float(-(np.exp(logs) * x).sum()) for x in (logs, other_logs))
    return max(0, other_loss - loss) / max(loss, 1e-9)
