"""A real memory on a real home, with turns written straight into the record."""

import secrets
from contextlib import asynccontextmanager
from functools import cache
from zoneinfo import ZoneInfo

from gofer.agent import events as e
from gofer.agent.documents import Documents
from gofer.agent.memory import Memory
from gofer.agent.memory.learning import cues
from gofer.agent.storage.files import HeldFiles
from gofer.agent.storage.home import open_home
from gofer.agent.tool import Context
from gofer.browser_tools.step import Step
from gofer.models.encoder import MINILM, Encoder
from tests.support.outside import need


@cache
def _encoder():
    try:
        return Encoder(MINILM)
    except OSError:
        return None


def encoder():
    need(_encoder(), f"{MINILM} could not be fetched from the hub")
    return _encoder()


def read(title, text, tool="act", url="https://shop.example/page"):
    reading = e.Reading(key=title, title=title, start=0, digest="", url=url if tool == "act" else None)
    return [e.ToolCall(name=tool, arguments={}), e.ToolResult(name=tool, ok=True, text=text, ms=1, read=reading)]


def step(do, target, value, url, ok=True):
    return e.Stepped(step=Step(do=do, target=target, value=value), ok=ok, text=f"{do} {target}", url=url)


def commit(target, url, confirmed=True, text="Thank you."):
    receipt = e.Receipt(url=url, status=200 if confirmed else 422, text=text, confirmed=confirmed, undone=not confirmed)
    return [receipt, step("click", target, None, url, ok=confirmed)]


class Mind:
    def __init__(self, home, embedding_model, model):
        self.home, self.model, self.asked, self.tasks = home, model, [], []
        self.cued, self.cues = [], lambda notes: "{}"
        self.documents = Documents(home)
        self.memory = Memory(home, embedding_model, self.documents, self._ask)
        self.tools = {tool.name: tool for tool in self.memory.tools(None)}

    async def _ask(self, thread, purpose, instructions, text):
        if not self.model:
            return None
        if instructions == cues.INSTRUCTIONS:
            self.cued.append(text)
            return self.cues(text)
        self.asked.append((purpose, instructions, text))
        reply = self.model(purpose, text)
        return reply if isinstance(reply, str) else await reply

    async def start_task(self, thread, id, text):
        self.tasks += await self.home.record.append(thread, e.Said(id=id, text=text, via="schedule"))

    async def begin(self, thread, text, *events):
        await self.home.record.append(thread, e.TurnStarted(), e.Said(id=secrets.token_hex(4), text=text), *events)

    async def end(self, thread, answer="Done.", outcome="done", wait=True):
        await self.home.record.append(thread, e.Answer(text=answer), e.TurnEnded(outcome=outcome, text=answer))
        if wait:
            await self.memory.background.settled()

    async def turn(self, thread, text, *events, **ending):
        await self.begin(thread, text, *events)
        await self.end(thread, **ending)

    async def call(self, thread, tool, /, **arguments):
        return (await self.result(thread, tool, **arguments)).text

    async def result(self, thread, tool, /, outside=False, **arguments):
        context = Context(thread, self.files(thread), ZoneInfo("UTC"), None, outside=outside)
        return await self.tools[tool].run(context, self.tools[tool].arguments(**arguments))

    async def remember(self, thread, text):
        await self.begin(thread, f"Remember: {text}", e.ToolCall(name="remember", arguments={"text": text}))
        told = await self.call(thread, "remember", text=text)
        await self.end(thread)
        return told

    async def recall(self, query, thread="asking", outside=False):
        return await self.call(thread, "recall", outside=outside, query=query)

    async def prompt(self, message, thread="asking", url=None):
        return await self.memory.relevant(thread, [await self.memory.query_for(message)], url=url)

    async def items(self, *kinds):
        return await self.memory.editor.browse(kinds, "", None, 1000)

    def files(self, thread):
        return HeldFiles(self.home.record, thread)

    def on_disk(self):
        return b"".join(file.read_bytes() for file in self.home.path.glob("gofer.db*")).lower()


@asynccontextmanager
async def minding(path, embedding_model="none", model=None):
    async with open_home(path) as home:
        mind = Mind(home, embedding_model, model)
        async with mind.memory.background.running(mind.start_task):
            await mind.memory.background.settled()
            yield mind
