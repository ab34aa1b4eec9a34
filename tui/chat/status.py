"""The line at the bottom of the screen."""

from rich.table import Table
from rich.text import Text
from textual.widgets import Static

from ..safety import one_line
from .chat import Chat


class Status(Static):
    def show(self, chat: Chat, activity: str | None) -> None:
        parts = [Text("no model")]
        if model := chat.model:
            backend = model.backend
            provider = backend.provider.removesuffix("ExecutionProvider")
            same = provider.lower() == backend.device
            device = backend.device if same else f"{backend.device} ({provider})"
            parts = [Text(one_line(model.name), "bold"), Text(backend.runtime), Text(device)]
        if chat.tokens_per_second:
            parts.append(Text(f"{chat.tokens_per_second:,.0f} tok/s"))
        line = Table.grid(expand=True, padding=(0, 1))
        line.add_column(no_wrap=True)
        line.add_column(justify="right", no_wrap=True, ratio=1)
        hint = f"{activity} · Esc stops" if activity else "/help · Ctrl+D leaves"
        line.add_row(Text(" · ").join(parts), Text(one_line(hint), "dim"))
        self.update(line, layout=False)
