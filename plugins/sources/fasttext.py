import re

from ..source import Document, Input, ReadAs, Reading, Skipped, Source

LABEL = re.compile(r"(?:^|\s)__label__(\S+)")


class FastText(Source):
    """Lines that carry a `__label__NAME`."""

    name = "fasttext"

    @classmethod
    def claims(cls, item: Input) -> bool:
        lines = list(filter(str.strip, item.head[:20_000].split("\n")))
        return (
            "__label__" in item.head and sum(bool(LABEL.search(x)) for x in lines) > len(lines) / 2
        )

    def read(self, item: Input) -> Reading:
        yield ReadAs("fastText lines, with labels from __label__")
        with item.open() as file:
            for line in file:
                labels = LABEL.findall(line)
                yield from (Skipped("extra label", label) for label in labels[1:])
                yield Document(LABEL.sub("", line).strip(), labels[0] if labels else None)
