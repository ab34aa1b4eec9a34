"""All that comes before a run's clock starts: its corpora, its base, its plan and its network."""

from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path

from ...plugins import UserError
from ...plugins.events import Job
from ..models import store
from ..models.file import ModelFile
from . import resuming
from .base import announce, inherit_shape, open_base, pick_base
from .checkpoint import Run
from .classify.setup import ClassifierSetup
from .language.setup import LanguageSetup
from .linear.setup import LinearSetup, is_linear, net_notices
from .machine import Machine
from .process import seed_torch
from .reading import read_materials
from .setup import Materials, Setup

SETUPS: dict[str, type[Setup]] = {"lm": LanguageSetup, "classify": ClassifierSetup}


def prepare(
    run: Run, corpus: list[str], picks_base: bool, machine: Machine, stack: ExitStack
) -> Job[Setup | LinearSetup]:
    """`stack` closes the corpora when the run ends."""
    resumes = bool(run.digests)
    earlier = machine.agree(resuming.earlier_record(run) if resumes and machine.leads else None)
    base = _given_base(run, needed=earlier is None)
    materials = yield from read_materials(run, corpus, machine, stack)
    if picks_base and (picked := pick_base(materials.corpus, run.settings)):
        run.settings = run.settings.model_copy(update={"from_": str(picked)})
        base = open_base(str(picked), "lm")
    if base and not resumes:
        yield announce(base, picks_base)

    texts = [spool.digest for spool in (materials.corpus, materials.valid) if spool is not None]
    if machine.agree(texts) != texts:
        raise UserError("The ranks have different corpora. Give each machine the same files.")
    if resumes:
        yield from resuming.reconcile(run, texts, base and base.digest, earlier is not None)
    run.digests = [*texts, base.digest] if base else texts

    materials = replace(materials, base=None if earlier else base, earlier=earlier)
    if run.settings.task == "classify":
        as_planned = replace(materials, saved_plan=run.plan)
        if is_linear(as_planned):
            linear = LinearSetup(
                materials, picks_base or bool(base or (run.plan or {}).get("encoder"))
            )
            run.plan = linear.plan
            yield from linear.notices()
            return linear
        yield from net_notices(as_planned)
    setup = yield from _set_up(run, materials)
    if not resuming.fits(run, setup, earlier is not None):
        yield resuming.start_over(run, "rnnchat now cuts this corpus into other tokens.")
        setup = yield from _set_up(run, replace(materials, base=base, earlier=None))
    return setup


def _given_base(run: Run, needed: bool) -> ModelFile | None:
    """It is opened before the corpus is read, so that a mistake shows at once."""
    if run.settings.from_ is None:
        return None
    path = Path(run.settings.from_)
    if not path.exists():  # A starter moves when rnnchat is installed somewhere else.
        path = next((own for own in store.starter_paths() if own.name == path.name), path)
    if not needed:
        with suppress(UserError):
            return open_base(str(path), run.settings.task)
        return None
    base = open_base(str(path), run.settings.task)
    if base.record.task == "lm":
        inherit_shape(run.settings, base.record, base.path.stem)
    return base


def _set_up(run: Run, materials: Materials) -> Job[Setup]:
    settings, base, machine = run.settings, materials.base, materials.machine
    if base:
        settings = inherit_shape(settings, base.record, base.path.stem)
    seed_torch(run.seed, machine.device)
    materials = replace(materials, settings=settings, saved_plan=run.plan)
    setup = yield from SETUPS[settings.task].prepare(materials)
    seed_torch(run.seed + machine.rank, machine.device)

    inherited = materials.source.credits if materials.source else []
    credits = list(dict.fromkeys([*inherited, *setup.record.credits, *settings.credit]))
    setup.record = setup.record.model_copy(update={"credits": credits})
    run.plan, run.record = asdict(setup.plan), setup.record.model_dump(mode="json")
    return setup
