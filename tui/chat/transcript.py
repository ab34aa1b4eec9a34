"""Everything said so far. Drawing costs the same however long the talk has been."""

from dataclasses import dataclass, field

from rich.console import RenderableType
from rich.style import Style
from textual import events
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

SCROLLBACK_LINES = 5000
NARROWEST = 10


@dataclass(eq=False)
class Block:
    content: RenderableType
    lines: list[Strip] = field(default_factory=list)


class Transcript(ScrollView, can_focus=False):
    """Each block is laid out once, into lines; only the lines in view are ever drawn."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._lines: list[Strip] = []
        self._width = 0
        self.follows = True
        """Whether it keeps to the end as text arrives."""

    @property
    def text(self) -> str:
        return "\n".join(line.text.rstrip() for line in self._lines)

    @property
    def text_width(self) -> int:
        return max(NARROWEST, self._width)

    def add(self, content: RenderableType) -> Block:
        block = Block(content, self._lay_out(content))
        self.blocks.append(block)
        self._lines += block.lines
        self._changed()
        return block

    def replace(self, block: Block, content: RenderableType) -> None:
        before, block.content, block.lines = len(block.lines), content, self._lay_out(content)
        if self.blocks and block is self.blocks[-1]:
            self._lines[len(self._lines) - before :] = block.lines
            self._changed()
        else:
            self._gather()

    def remove_from(self, block: Block | None) -> None:
        """`block` and all after it. Everything, if it is None or has left the scrollback."""
        del self.blocks[self.blocks.index(block) if block in self.blocks else 0 :]
        self._gather()

    def on_resize(self, _: events.Resize) -> None:
        if self._width != self.scrollable_content_region.width:
            self._width = self.scrollable_content_region.width
            for block in self.blocks:
                block.lines = self._lay_out(block.content)
        self._gather()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.follows = new_value >= self.max_scroll_y

    def render_line(self, y: int) -> Strip:
        at, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        line = self._lines[at] if at < len(self._lines) else Strip.blank(width, Style())
        return line.crop_extend(0, width, Style()).apply_style(self.rich_style)

    def _lay_out(self, content: RenderableType) -> list[Strip]:
        console = self.app.console
        options = console.options.update(width=self.text_width, highlight=False, markup=False)
        return Strip.from_lines(console.render_lines(content, options, style=Style(), pad=False))

    def _gather(self) -> None:
        self._lines = [line for block in self.blocks for line in block.lines]
        self._changed()

    def _changed(self) -> None:
        while (
            len(self.blocks) > 1 and len(self._lines) - len(self.blocks[0].lines) > SCROLLBACK_LINES
        ):
            del self._lines[: len(self.blocks.pop(0).lines)]
        follows = self.follows
        self.virtual_size = Size(self._width, len(self._lines))
        if follows:
            self.scroll_end(animate=False, immediate=True)
        self.follows = follows
        self.refresh()
