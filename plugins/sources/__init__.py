"""The built-in sources, in the order in which they are asked."""

from ..hookspecs import hookimpl
from ..source import Source
from .folder import Folder
from .stdin import Stdin
from .text import PlainText


@hookimpl
def rnnchat_sources() -> list[type[Source]]:
    return [Stdin, Folder, PlainText]
