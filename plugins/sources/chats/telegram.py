from ...source import Input, ReadAs, Reading, Source
from ..markup import LINE_BREAK, even_spaces, parse, read_page
from .placeholders import PLACEHOLDER, SYSTEM_LINE, message


class TelegramPage(Source):
    """Telegram's export as HTML, which is its default. `json` reads the other kind."""

    name = "telegram"

    @classmethod
    def claims(cls, item: Input) -> bool:
        return '<div class="history">' in item.head and 'class="from_name"' in item.head

    def read(self, item: Input) -> Reading:
        yield ReadAs("a chat (Telegram's HTML)")
        page = parse(item, read_page(item))
        for node in page.css("br"):
            node.insert_after(LINE_BREAK)
        for node in page.css(".from_name .details")[::-1]:
            node.decompose()
        speaker = ""
        for entry in page.css(".history > .message"):
            # A message that follows one by the same person has no name of its own.
            if name := entry.css_first(".message > .body > .from_name"):
                speaker = even_spaces(name.text())
            text = entry.css_first(".body > .text")
            if "service" in (entry.attributes.get("class") or ""):
                yield SYSTEM_LINE
            else:
                yield message(speaker, even_spaces(text.text())) if text else PLACEHOLDER
