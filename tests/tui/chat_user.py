"""Drives the real Textual app, as a user would."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from rnnchat.engine import Placement
from rnnchat.tui.chat.app import ChatApp
from rnnchat.tui.chat.chat import Chat


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.chat, self.press = pilot, pilot.app, pilot.app.chat, pilot.press

    @property
    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "".join(strip.text.rstrip() + "\n" for strip in strips)

    async def until(self, condition):
        async with asyncio.timeout(90):
            while not condition():
                await self.pilot.pause(0.02)
        await self.pilot.pause()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause()

    async def send(self, line, wait=True):
        await self.paste(line)
        await self.press("enter")
        await self.until(lambda: not (wait and self.app.runner.pending))


@asynccontextmanager
async def chatting(model=None, size=(80, 24)):
    async with ChatApp(Chat(model and str(model), Placement())).run_test(size=size) as pilot:
        user = User(pilot)
        await user.until(lambda: user.app.insight.predictions)
        yield user
