"""The built-in sources, in the order in which they are asked."""

from ..hookspecs import hookimpl
from ..source import Source
from .archive import Archive
from .chats.log import ChatLog
from .epub import Epub
from .fasttext import FastText
from .folder import Folder
from .gutenberg import Gutenberg
from .html import Html
from .named import Named
from .pattern import Glob
from .stdin import Stdin
from .tables.delimited import Delimited
from .tables.json_rows import Json
from .tables.parquet import Parquet
from .tables.workbook import Workbook
from .text import PlainText
from .url import Url


@hookimpl
def rnnchat_sources() -> list[type[Source]]:
    places = [Url, Gutenberg, Stdin, Named, Glob, Folder, Archive]
    return [*places, Workbook, Epub, Parquet, Html, Json, FastText, ChatLog, Delimited, PlainText]
