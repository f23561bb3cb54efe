"""Client calls and the engine in one process, where a test can tell that a call is waiting for its place."""

import asyncio

import pytest

from gofer.agent.engine import open_engine
from gofer.agent.events import Said
from gofer.agent.settings import Settings
from gofer.server.address import ServerAddress
from gofer.server.mcp.calls import ClientCalls


@pytest.fixture
async def engine(tmp_path):
    settings = Settings(home=tmp_path, embedding_model="none", token="for a script", quiet_s=0)
    async with open_engine(settings) as opened, opened.running():
        yield opened


async def test_stop_drops_the_calls_that_wait_but_not_those_that_come_after(engine):
    calls, thread = ClientCalls(engine, ServerAddress("127.0.0.1", 0)), await engine.thread("mcp")
    asking = asyncio.create_task(calls.call("mcp", "ask", {"question": "Which seat?"}, None))
    await thread.until(lambda: thread.state.question)
    waiting = asyncio.create_task(calls.call("mcp", "list", {"name": "parts", "add": ["bolt"]}, None))
    await engine.stop("mcp")
    assert "pressed Stop" in (await asking).text
    assert "Nothing was run" in (await waiting).text
    assert "nothing on it" in (await calls.call("mcp", "list", {"name": "parts"}, None)).text


async def test_a_question_goes_to_the_phone_and_fails_at_once_where_there_is_none(engine):
    thread, question = await engine.thread("mcp"), {"question": "Which seat?"}
    asking = asyncio.create_task(ClientCalls(engine, ServerAddress("127.0.0.1", 0)).call("mcp", "ask", question, None))
    await thread.until(lambda: thread.state.question)
    await engine.say("mcp", "1", "the aisle")
    assert "The user wrote: the aisle" in (await asking).text
    alone = await ClientCalls(engine, ServerAddress("127.0.0.1", 0, temporary=True)).call("mcp", "ask", question, None)
    assert not alone.ok
    assert "Stop" not in alone.text
    assert not engine.open_turns()


async def test_a_hint_kept_after_stop_goes_to_the_client_with_its_next_result(engine):
    await (await engine.thread("mcp")).emit(Said(id="1", text="use the other card"))
    outcome = await ClientCalls(engine, ServerAddress("127.0.0.1", 0)).call("mcp", "list", {"name": "parts"}, None)
    assert "The user wrote: use the other card" in outcome.text


async def test_a_message_that_meets_a_deletion_starts_the_thread_afresh(engine):
    await engine.say("old", "1", "help")
    await asyncio.gather(engine.delete("old"), engine.say("old", "2", "help"))
    thread = await engine.thread("old")
    assert await thread.until(lambda: not engine.open_turns(), 60)
    events = await engine.services.home.record.events("old", types=["said", "turn_ended"])
    assert [getattr(event, "id", "ended") for event in events] == ["2", "ended"]
