"""Types into the real chat and saves its screen as chat.svg."""

import asyncio
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from rnnchat.engine import Placement
from rnnchat.tui.chat.app import ChatApp
from rnnchat.tui.chat.state import Chat

LINES = [
    "Good morrow, my lord. What news from the north?",
    "/classify The wait was long, but the food was wonderful",
]


async def main() -> None:
    chat = Chat("shakespeare", Placement())
    chosen = {"seed": 4, "colors": True, "length": 190, "temperature": 0.6}
    chat.preferences = chat.preferences.model_copy(update=chosen)
    app = ChatApp(chat)
    async with app.run_test(size=(100, 24)) as pilot:
        for line in LINES:
            app.prompt.put(line)
            await pilot.press("enter")
            await pilot.pause(1.5)
        await pilot.press(*"I pray you, good s")
        await pilot.pause(0.5)
        Path(__file__).with_name("chat.svg").write_text(app.export_screenshot(), "utf-8")


with TemporaryDirectory() as home:
    os.environ["RNNCHAT_HOME"] = home
    asyncio.run(main())
