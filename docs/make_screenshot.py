"""Types into the real chat and saves its screen as chat.svg."""

import asyncio
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from rnnchat.engine import Placement
from rnnchat.tui.chat.app import ChatApp
from rnnchat.tui.chat.chat import Chat

LINES = [
    "Good morrow, my lord. What news from the north?",
    "/classify Great screen, but the battery dies in an hour",
]


async def main() -> None:
    chat = Chat("shakespeare", Placement())
    chosen = {"seed": 10, "colors": True, "temperature": 0.6}
    chat.preferences = chat.preferences.model_copy(update=chosen)
    app = ChatApp(chat)
    async with app.run_test(size=(100, 21)) as pilot:
        for line in LINES:
            app.prompt.put(line)
            await pilot.press("enter")
            await pilot.pause(1.5)
        await pilot.press(*"I pray you, good s")
        await pilot.pause(0.5)
        svg = re.sub(r"@font-face {[^}]*}\s*", "", app.export_screenshot())  # No web fonts.
        svg = svg.replace("<text ", '<text xml:space="preserve" ')
        Path(__file__).with_name("chat.svg").write_text(svg, "utf-8")


with TemporaryDirectory() as home:
    os.environ["RNNCHAT_HOME"] = home
    asyncio.run(main())
