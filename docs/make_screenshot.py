"""Types into the real chat and saves its screen as chat.svg."""

import asyncio
import html
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.cells import cell_len

from rnnchat.engine import Placement
from rnnchat.tui.chat.app import ChatApp
from rnnchat.tui.chat.chat import Chat

LINES = [
    "Hello, how are you?",
    "What do you like to do at the weekend?",
    "/classify Great screen, but the battery dies in an hour",
]
TYPING = "Thank you very m"


def widen(element: re.Match[str]) -> str:
    """Rich gives each character one cell, and Hangul takes two."""
    length, attributes, escaped = element.groups()
    text = html.unescape(escaped)
    return f'textLength="{float(length) * cell_len(text) / len(text):g}"{attributes}>{escaped}<'


async def main() -> None:
    chat = Chat(None, Placement())
    chosen = {"seed": 0, "colors": True}
    chat.preferences = chat.preferences.model_copy(update=chosen)
    app = ChatApp(chat)
    async with app.run_test(size=(104, 33)) as pilot:
        for line in LINES:
            app.prompt.put(line)
            await pilot.press("enter")
            await pilot.pause()
            while app.runner.pending:
                await pilot.pause(0.1)
        await pilot.press(*TYPING)
        while app.insight.text != TYPING:
            await pilot.pause(0.1)
        await pilot.pause()
        svg = re.sub(r"@font-face {[^}]*}\s*", "", app.export_screenshot())  # No web fonts.
        svg = svg.replace("<text ", '<text xml:space="preserve" ')
        svg = re.sub(r'textLength="([\d.]+)"([^>]*)>([^<]+)<', widen, svg)
        Path(__file__).with_name("chat.svg").write_text(svg, "utf-8")


with TemporaryDirectory() as home:
    os.environ["RNNCHAT_HOME"] = home
    asyncio.run(main())
