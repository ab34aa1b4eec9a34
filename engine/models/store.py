"""The models that have names: the user's own, and the starters."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import resources
from itertools import count
from pathlib import Path

from ...plugins import UserError
from ...plugins.cleaning import clean
from ...plugins.errors import suggest
from ..system import cache
from ..system.files import data_folder, remove_leftovers
from .file import ModelFile
from .record import TASK_NAMES, Task

SUFFIX = ".safetensors"
NAME = re.compile(r"\w(?:[\w .+-]{0,62}[\w+-])?")
WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
HANGUL = re.compile("[가-힣ㄱ-ㅣ]")


def assets() -> Path:
    return Path(str(resources.files("rnnchat.assets")))


def model_path(name: str) -> Path:
    return data_folder() / "models" / f"{check_name(name)}{SUFFIX}"


def checkpoint_path(name: str) -> Path:
    return data_folder() / "checkpoints" / f"{check_name(name)}.pt"


def check_name(name: str) -> str:
    name = clean(name)
    if not NAME.fullmatch(name) or WINDOWS_DEVICE.fullmatch(name) or _is_file_name(name):
        raise UserError(
            f"'{name}' cannot name a model. Use up to 64 letters, digits, spaces, - and _."
        )
    return name


def trained_paths() -> list[Path]:
    """The newest first."""
    paths = (data_folder() / "models").glob(f"*{SUFFIX}")
    return sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def starter_paths() -> list[Path]:
    return sorted((assets() / "models").glob(f"*{SUFFIX}"))


def is_starter(path: Path) -> bool:
    return path.parent == assets() / "models"


def named_paths() -> dict[str, Path]:
    """A trained model hides a starter of the same name."""
    return {clean(path.stem): path for path in starter_paths() + trained_paths()}


def find(model: str | Path) -> Path:
    """The file of a model given by name or path."""
    named = named_paths()
    if isinstance(model, str) and clean(model) in named:
        return named[clean(model)]
    path = Path(model).expanduser()
    if path.is_file():
        return path
    if _is_file_name(str(model)) or len(path.parts) > 1:
        raise UserError(f"There is no file {model}. `rnnchat models` lists the models by name.")
    raise UserError(f"There is no model '{model}'. {suggest(str(model), named)}")


def default(task: Task | None, text: str = "", *, for_words: bool = False) -> Path:
    """The newest trained model for `task`, or else the starter that suits `text`."""
    for path in trained_paths():
        try:
            if task in (ModelFile.open(path).record.task, None):
                return path
        except UserError:
            continue  # `models` reports a damaged file; it must not block the others.
    korean = len(HANGUL.findall(text)) * 3 > len(re.findall("[A-Za-z]", text))
    language = "korean" if korean else "english"
    if task == "classify":
        name = f"{language}-sentiment"
    else:
        name = language if korean or for_words else "shakespeare"
    path = assets() / "models" / f"{name}{SUFFIX}"
    if not path.exists():
        raise UserError(
            f"There is no {TASK_NAMES[task or 'lm']} yet. Make one with `rnnchat train FILE`."
        )
    return path


@contextmanager
def claim(name: str) -> Iterator[str]:
    """Hold `name` against other processes."""
    from filelock import FileLock, Timeout

    folder = data_folder() / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / f"{check_name(name).casefold()}.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise NameInUse(
            f"Another run is working on '{name}'. Wait for it, or choose another --name."
        ) from None
    try:
        remove_leftovers(model_path(name))
        remove_leftovers(checkpoint_path(name))
        yield check_name(name)
    finally:
        lock.release()


class NameInUse(UserError):
    pass


@contextmanager
def claim_new(name: str | None, hint: str, force: bool = False) -> Iterator[str]:
    """Hold the name for a new model: `name` if given, or else a free one made from `hint`."""
    with ExitStack() as stack:
        if name is not None:
            name = stack.enter_context(claim(name))
            if not force:
                _refuse_taken(name)
            yield name
            return
        stem = "-".join(re.findall(r"\w+", clean(hint)))[:40].strip("-") or "model"
        for number in count(2 if WINDOWS_DEVICE.fullmatch(stem) else 1):
            candidate = stem if number == 1 else f"{stem}-{number}"
            try:
                stack.enter_context(claim(candidate))
            except NameInUse:
                continue
            if candidate not in named_paths() and not checkpoint_path(candidate).exists():
                yield candidate
                return
            stack.close()


def rename(name: str, new_name: str, force: bool = False) -> Path:
    """Rename a trained model, and its checkpoint with it."""
    path = _own_path(name)
    with ExitStack() as stack:
        stack.enter_context(claim(name))
        if new_name.casefold() != name.casefold():
            stack.enter_context(claim_new(new_name, new_name, force))
            checkpoint_path(new_name).unlink(missing_ok=True)
        elif (
            model_path(new_name).exists() and not model_path(new_name).samefile(path) and not force
        ):
            _refuse_taken(new_name)
        if checkpoint_path(name).exists():
            checkpoint_path(name).replace(checkpoint_path(new_name))
        return path.replace(model_path(new_name))


def delete(name: str) -> None:
    """Delete a trained model with its checkpoint, token cache and built graph."""
    check_deletable(name)
    with claim(name):
        path = model_path(name)
        try:
            file = ModelFile.open(path)
        except (UserError, OSError):
            pass  # A damaged file, or an unfinished run, names nothing in the cache.
        else:
            cache.forget(file.digest)
            cache.forget(file.record.training.corpus_digest or file.digest)
        checkpoint_path(name).unlink(missing_ok=True)
        path.unlink(missing_ok=True)


def check_deletable(name: str) -> None:
    if not checkpoint_path(name).exists():
        _own_path(name)


def _own_path(name: str) -> Path:
    path = find(check_name(name))
    if path not in trained_paths():
        raise UserError(f"'{name}' is not one of your trained models, so it stays as it is.")
    return path


def _refuse_taken(name: str) -> None:
    if model_path(name).exists():
        raise UserError(f"The model '{name}' exists. Choose another name, or add --force.")
    if checkpoint_path(name).exists():
        raise UserError(
            f"'{name}' is an unfinished run. Continue it with `train --name {name} --resume`, "
            "or start over with --force."
        )


def _is_file_name(name: str) -> bool:
    return name.lower().endswith((SUFFIX, ".onnx"))
