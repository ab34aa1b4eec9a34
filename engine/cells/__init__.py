"""One module for each recurrent cell. Add a module here, and every command knows its cell.

A module names its cell `CELL`. It imports torch only inside the method that needs it, since using
a model never loads torch. Modules that start with `_` are helpers.
"""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from ._cell import RecurrentCell

__all__ = ["CELLS", "Cell", "RecurrentCell"]


def _find_cells() -> dict[str, RecurrentCell]:
    names = [found.name for found in pkgutil.iter_modules(__path__)]
    cells = [import_module(f"{__name__}.{name}").CELL for name in names if not name.startswith("_")]
    return {cell.name: cell for cell in cells}


CELLS = _find_cells()

if TYPE_CHECKING:
    Cell = str
else:
    Cell = Literal[tuple(CELLS)]
    """A cell's name. Settings and records refuse any other, and `--cell` lists these."""
