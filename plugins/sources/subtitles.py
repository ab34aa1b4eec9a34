import html
import re
from itertools import groupby

from ..errors import UserError
from ..source import Input, Reading, Source
from .text import cut

FIRST_CUE = re.compile(r"\s*(?:WEBVTT|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->)")
# YouTube times each word with a tag of this kind.
WORD_TIME = re.compile(r"<[\d:.]+>")


class Subtitles(Source):
    """SRT and WebVTT subtitles: what is said, without times, numbers or styles."""

    name = "subtitles"

    @classmethod
    def claims(cls, item: Input) -> bool:
        is_named = item.suffix in (".srt", ".vtt") and "-->" in item.head
        return is_named or FIRST_CUE.match(item.head) is not None

    def read(self, item: Input) -> Reading:
        from pysubs2 import SSAFile

        form = "vtt" if item.suffix == ".vtt" or item.head.lstrip().startswith("WEBVTT") else "srt"
        with item.open() as file:
            cues = SSAFile.from_string(WORD_TIME.sub("", file.read()), form)
        if not cues:
            raise UserError(f"{item.name} has no subtitles. --source text reads it as it is.")
        # A blank line ends a cue. What follows is a note, or the next cue's name.
        texts = (html.unescape(cue.plaintext).partition("\n\n")[0] for cue in cues)
        lines = (line.strip() + "\n" for text in texts for line in text.split("\n") if line.strip())
        # Rolling captions show each line in two or three cues.
        yield from cut(item, (line for line, _ in groupby(lines)), "subtitles")
