import glob
from pathlib import Path

from ..errors import UserError
from ..source import Input, Reading, Source
from .folder import read_files


class Glob(Source):
    """The files that match a pattern such as `notes/**/*.md`. Windows shells leave these to us."""

    name = "glob"
    container = True

    @classmethod
    def claims(cls, item: Input) -> bool:
        return (
            any(sign in item.location for sign in "*?[")
            and "://" not in item.location
            and not item.exists
        )

    def read(self, item: Input) -> Reading:
        names = sorted(glob.glob(item.location, recursive=True))  # noqa: PTH207
        files = [name for name in names if not Path(name).is_dir()]
        if not files:
            raise UserError(f"No file matches {item.name}. Check the path.")
        yield from read_files(item, {Path(name): name for name in files})
