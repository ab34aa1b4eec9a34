"""Word clouds: words placed along a spiral, the commonest in the middle."""

import math
from collections.abc import Callable, Iterator
from html import escape

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from ..safety import one_line

Box = tuple[float, float, float, float]
"""Left, top, width, height."""

STYLES = ("bold reverse cyan", "bold magenta", "bold cyan", "yellow", "green", "default", "dim")
COLORS = ("#0b7285", "#a61e4d", "#1864ab", "#d9480f", "#2b8a3e", "#5f3dc4")
FONTS = "'D2Coding', 'DejaVu Sans Mono', Consolas, Menlo, 'Noto Sans CJK KR', monospace"
ROWS = 11
SPIRAL_STEPS, RADIANS_A_STEP = 700, 0.37
SPIRAL_REACH = 7 / 12
"""As a share of the picture: a little past its edges, to fill the corners."""
GOLDEN_ANGLE = 2.4
"""Each word sets out in a direction far from those of the words before it."""


def place(
    words: list[str], size_of: Callable[[str], tuple[float, float]], width: int, height: int
) -> Iterator[tuple[str, Box]]:
    """Each word that fits, at the first free place on the spiral."""
    taken: list[Box] = []
    for number, word in enumerate(words):
        w, h = size_of(word)
        for step in range(SPIRAL_STEPS):
            angle = step * RADIANS_A_STEP + number * GOLDEN_ANGLE
            radius = step / SPIRAL_STEPS * SPIRAL_REACH
            x = round(width * (0.5 + radius * math.cos(angle)) - w / 2)
            y = round(height * (0.5 + radius * math.sin(angle)) - h / 2)
            inside = x >= 0 and y >= 0 and x + w <= width and y + h <= height
            if inside and not any(_overlap((x, y, w, h), box) for box in taken):
                taken.append((x, y, w, h))
                yield word, taken[-1]
                break


def _overlap(one: Box, other: Box) -> bool:
    x, y, width, height = one
    left, top, other_width, other_height = other
    return left - width < x < left + other_width and top - height < y < top + other_height


class TerminalCloud:
    def __init__(self, counts: dict[str, int]) -> None:
        self.words = list(map(one_line, counts))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = min(options.max_width, 78)
        placed = list(place(self.words, lambda word: (cell_len(word) + 2, 1), width, ROWS))
        for row in range(ROWS):
            line = Text()
            for word, (x, *_) in sorted((p for p in placed if p[1][1] == row), key=lambda p: p[1]):
                rank = self.words.index(word)
                line.append(" " * (int(x) + 1 - line.cell_len))
                line.append(word, STYLES[min(len(STYLES) - 1, int(math.log2(rank + 1) * 1.15))])
            if line:
                yield line


def cloud_svg(counts: dict[str, int]) -> str:
    most = max(counts.values(), default=1)
    sizes = {one_line(word): 13 + 60 * (count / most) ** 0.7 for word, count in counts.items()}
    placed = place(
        list(sizes), lambda w: (0.62 * sizes[w] * cell_len(w) + 8, 1.15 * sizes[w]), 900, 540
    )
    texts = (
        f'<text x="{x + w / 2:.0f}" y="{y + 0.78 * h:.0f}" font-size="{sizes[word]:.0f}" '
        f'fill="{COLORS[number % len(COLORS)]}">{escape(word)}</text>\n'
        for number, (word, (x, y, w, h)) in enumerate(placed)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 540" text-anchor="middle" '
        f'font-family="{FONTS}">\n<rect width="900" height="540" fill="white"/>\n'
        f"{''.join(texts)}</svg>\n"
    )
