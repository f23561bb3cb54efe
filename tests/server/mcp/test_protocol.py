"""MCP clients of a running server."""

import asyncio
import json
import subprocess
from asyncio import to_thread
from datetime import UTC, datetime

import httpx2
import pytest

from tests.server.mcp.clients import Person, acted, on_stdio, order, over_http, used
from tests.support.model import call
from tests.support.packages import from_npm
from tests.support.rig import rigged
from tests.support.server import GOFER, PATIENCE_S, environment

pytestmark = pytest.mark.slow

ERAS = pytest.mark.parametrize("mode", ["legacy", "auto"])


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with rigged(tmp_path_factory.mktemp("mcp")) as started:
        yield started


@pytest.fixture
def phone(rig):
    set_wait(rig, PATIENCE_S)
    return rig.script("Done.")


def set_wait(rig, seconds):
    (rig.gofer.home / "config.toml").write_text(f"mcp_wait_s = {seconds}")
    rig.gofer.api.get("/api/me")


async def test_a_client_gets_the_tools_of_the_model_and_one_that_runs_a_task(rig, phone):
    async with over_http(rig.gofer, phone.id) as client:
        listed = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert "Done." in await used(client, "run_task", text="say so")
    for tool in [each["function"] for each in rig.model.prompts[0].request["tools"]]:
        offered = listed.pop(tool["name"])
        assert offered.description == tool["description"]
        own = tool["parameters"]["properties"].keys() - {"notes", "answer"}
        assert offered.input_schema.get("properties", {}).keys() == own
    # The model is not offered what it cannot use, but a client is.
    assert {"run_task", "read_file", "mail_search", "mail_send"} <= set(listed)
    assert phone.until("said")["via"] == "mcp"


def test_the_endpoint_needs_the_token_and_holds_no_idle_stream_open(rig):
    assert rig.gofer.api.get("/mcp", headers={"Accept": "text/event-stream"}).status_code == 405
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert httpx2.post(f"{rig.gofer.url}/mcp", json=ping, trust_env=False).status_code == 401


async def test_the_page_and_files_stay_between_clients_and_the_record_shows_each_call(rig, phone):
    rig.site.pages = {"/docs": "<a href=/seats.txt>Seats</a>", "/seats.txt": "Seat 14C is yours."}
    async with over_http(rig.gofer, phone.id) as client:
        await acted(client, ("goto", f"{rig.site.url}/docs"), ("download", "Seats"))
    async with on_stdio(rig.gofer.home, "--thread", phone.id) as client:
        assert "[Seats]" in await used(client, "look") == await used(client, "look")
        assert "14C" in await used(client, "read_file", name="seats.txt")
        assert (await client.call_tool("look", {"picture": True})).content[1].mime_type == "image/jpeg"
    phone.until("tool_result", name="read_file")
    assert [(each["name"], each["by"]) for each in phone.all("tool_call")] == [
        (name, "mcp") for name in ("act", "look", "look", "read_file")
    ]
    assert rig.site.visits.count("/docs") == 1
    assert not rig.model.prompts


@ERAS
async def test_a_commit_is_put_to_the_user_in_a_client_that_can_ask(rig, phone, mode):
    person = Person(content={"approve": True})
    async with over_http(rig.gofer, phone.id, person, mode) as client:
        page = await acted(client, *order(rig.site, f"{mode} bolt"), *order(rig.site, f"{mode} nut"))
    assert f"Order of {mode} nut received" in page
    assert [f"Part: {sent['part']}" in asked for sent, asked in zip(rig.site.orders, person.asked, strict=True)] == [
        True
    ] * 2
    assert phone.until("receipt")["confirmed"]


@ERAS
@pytest.mark.parametrize("answer", [("decline", None, 2.1), ("accept", {"approve": False})])
async def test_a_commit_that_the_user_turns_down_is_not_sent(rig, phone, mode, answer):
    async with over_http(rig.gofer, phone.id, Person(*answer), mode) as client:
        assert "the user refused" in await acted(client, *order(rig.site, "cog"), ok=False)
    assert not rig.site.orders


@ERAS
@pytest.mark.parametrize("answer", [("decline", None), ("cancel", None), ("accept", None), ("accept", {})])
async def test_an_answer_that_no_person_gave_leaves_the_decision_to_the_phone(rig, phone, mode, answer):
    async with over_http(rig.gofer, phone.id, person := Person(*answer), mode) as client:
        set_wait(rig, 0.5)
        told = await acted(client, *order(rig.site, "gasket"), ok=False)
    assert "did not answer in time" in told
    assert (len(person.asked), phone.until("decided")["by"], rig.site.orders) == (1, "void", [])


@pytest.mark.parametrize("again", [{}, {"text": "order a shim"}])
async def test_a_long_task_goes_on_after_its_call_and_is_collected_not_repeated(rig, phone, again):
    part = f"shim {len(again)}"
    phone = rig.script(rig.order(part), "Ordered.")
    set_wait(rig, 0.5)
    async with over_http(rig.gofer, phone.id) as client:
        assert "still working" in await used(client, "run_task", text="order a shim", ok=False)
        approval = await to_thread(phone.until, "approval")
        assert "on the phone" in await used(client, "run_task", **again, ok=False)
        await to_thread(lambda: (phone.decide(approval), phone.until("turn_ended")))
        assert "Outcome: done. Filed." in await used(client, "run_task", **again)
    assert ([sent["part"] for sent in rig.site.orders], len(rig.model.prompts)) == ([part], 2)


async def test_a_client_that_cannot_ask_waits_for_the_phone(rig, phone):
    async with over_http(rig.gofer, phone.id) as client:
        await asyncio.gather(
            acted(client, *order(rig.site, "washer")), to_thread(lambda: phone.decide(phone.until("approval")))
        )
    assert [sent["part"] for sent in rig.site.orders] == ["washer"]


async def test_the_phone_can_answer_what_the_client_is_still_asking(rig, phone):
    async def away(context, params):
        await asyncio.Event().wait()

    async with over_http(rig.gofer, phone.id, away, "legacy") as client:
        await asyncio.gather(
            acted(client, *order(rig.site, "rivet")), to_thread(lambda: phone.decide(phone.until("approval")))
        )
    assert len(rig.site.orders) == 1


async def test_no_argument_and_no_earlier_yes_approves_a_commit_and_the_wait_has_an_end(rig, phone):
    phone.send(type="say", id="yes", text="hello", approve_all=True)
    phone.until("turn_ended")
    set_wait(rig, 0.5)
    *steps, _ = order(rig.site, "spring")
    click = {"do": "click", "target": "Place order", "commit": False, "approve": True}
    async with over_http(rig.gofer, phone.id) as client:
        told = await acted(client, *steps, click, approve=True, approve_all=True, yes=True, ok=False)
        assert "did not answer in time" in told
        assert "Not sent" in told
        set_wait(rig, 120)
        told = await used(client, "run_task", text="hello again", approve_all=True)
    assert phone.until("decided")["by"] == "void"
    assert not phone.until("said", via="mcp")["approve_all"]
    assert not rig.site.orders


async def test_stop_on_the_phone_ends_a_call_and_the_next_one_works(rig, phone):
    def stop():
        rig.site.gate("/page/1").reached()
        phone.stop()

    rig.site.gate("/page/1")
    async with over_http(rig.gofer, phone.id) as client:
        told, _ = await asyncio.gather(acted(client, ("goto", f"{rig.site.url}/page/1"), ok=False), to_thread(stop))
        assert "The user pressed Stop" in told
        assert "Page 2" in await acted(client, ("goto", f"{rig.site.url}/page/2"))


@ERAS
async def test_a_call_that_the_client_cancels_is_stopped(rig, phone, mode):
    async with over_http(rig.gofer, phone.id, mode=mode) as client:
        ordering = asyncio.create_task(acted(client, *order(rig.site, "pin")))
        await to_thread(phone.until, "approval")
        ordering.cancel()
        assert (await to_thread(phone.until, "tool_result"))["cut_by"] == "stop"
    assert not rig.site.orders


async def test_what_the_user_writes_during_a_call_reaches_the_client_and_holds_the_commit_back(rig, phone):
    def correct():
        phone.until("approval")
        phone.say("brass, not steel")

    async with over_http(rig.gofer, phone.id, mode="legacy") as client:
        told, _ = await asyncio.gather(acted(client, *order(rig.site, "steel"), ok=False), to_thread(correct))
    assert told.startswith("The user wrote: brass, not steel")
    async with over_http(rig.gofer, phone.id, Person()) as client:
        await acted(client, *order(rig.site, "brass"))
    assert [sent["part"] for sent in rig.site.orders] == ["brass"]
    assert not rig.model.prompts


async def test_calls_sent_together_take_turns(rig, phone):
    async with over_http(rig.gofer, phone.id, mode="legacy") as client:
        pages = await asyncio.gather(*(acted(client, ("goto", f"{rig.site.url}/page/{n}")) for n in range(3)))
    assert [f"[[Page {number} " in page for number, page in enumerate(pages)] == [True] * 3


async def test_a_task_has_its_commit_approved_and_its_question_answered_by_the_client(rig, phone):
    phone = rig.script(call("ask", question="Which part?", choices=["axle", "hub"]), rig.order("axle"), "Ordered.")
    async with over_http(rig.gofer, phone.id, Person()) as client:
        assert "Which part? (axle / hub)" in await used(client, "run_task", text="order a part", ok=False)
        assert "Outcome: done. Filed." in await used(client, "run_task", text="the axle")
    assert "order a part" in rig.model.prompts[-1]
    assert len(rig.site.orders) == 1


async def test_a_task_whose_commit_the_site_turned_down_is_an_error_whatever_the_model_says(rig, phone):
    phone = rig.script(rig.order("anvil", to="/invalid"), "All done!")
    async with over_http(rig.gofer, phone.id, Person()) as client:
        assert "Not confirmed" in await used(client, "run_task", text="order an anvil", ok=False)


async def test_deleting_the_thread_ends_the_task_that_a_client_waits_for(rig, phone):
    def delete():
        phone.until("approval")
        rig.gofer.api.delete(f"/api/threads/{phone.id}").raise_for_status()

    phone = rig.script(rig.order("wedge"), "Ordered.")
    async with over_http(rig.gofer, phone.id) as client:
        told, _ = await asyncio.gather(used(client, "run_task", text="order a wedge", ok=False), to_thread(delete))
    assert "deleted" in told
    assert not rig.site.orders


async def test_a_commit_cut_off_by_a_kill_is_shown_as_unknown_and_warned_of_when_repeated(rig, phone):
    def kill():
        rig.site.gate("/order").reached()
        rig.gofer.kill()
        rig.site.gate("/order").open()
        rig.gofer.start()

    rig.site.gate("/order")
    async with on_stdio(rig.gofer.home, "--thread", phone.id, person=(person := Person())) as client:
        lost, _ = await asyncio.gather(acted(client, *order(rig.site, "cam")), to_thread(kill), return_exceptions=True)
        assert "went away" in str(lost)
        assert "outcome unknown" in rig.gofer.thread(phone.id).until("notice")["text"]
        assert len(rig.site.orders) == 1
        await acted(client, *order(rig.site, "cam"))
    assert "already sent" in person.asked[1]
    assert not rig.model.prompts


async def test_a_client_cannot_name_its_way_past_the_fence(rig, phone):
    unlisted = rig.site.url.replace("127.0.0.1", "localhost").rpartition(":")[0] + f":{rig.gofer.port}"
    phone = rig.script(call("act", steps=[{"do": "goto", "value": unlisted}]), "No.")
    async with over_http(rig.gofer, phone.id) as client:
        assert "FAILED" in await acted(client, ("goto", rig.gofer.url), ok=False)
        await used(client, "run_task", text=f"go to {unlisted}")
    assert "FAILED" in rig.model.prompts[-1].last_result


async def test_secrets_typed_passwords_and_sealed_threads_stay_hidden(rig, phone):
    rig.gofer.command("secret", "add", "shop", "--site", rig.site.url, stdin="violet-Anchor-77").check_returncode()
    phone.run("the ferry site's password is Tr0ub4dor-x9 and my cabin is on the lido deck")
    rig.site.pages = {"/echo": "<label>Word <input></label><p>Tr0ub4dor-x9</p>"}
    async with over_http(rig.gofer, "prying") as client:
        page = await acted(client, ("goto", f"{rig.site.url}/echo"), ("fill", "Word", "{{secret:shop}}"))
        recalled = await used(client, "recall", query="ferry password cabin")
        assert "lido" in recalled
        assert not any(word in page + recalled for word in ("Tr0ub4dor", "violet-Anchor"))
        rig.gofer.api.put(f"/api/threads/{phone.id}/seal", json={"sealed": True}).raise_for_status()
        assert "lido" not in await used(client, "recall", query="ferry password cabin")
    async with over_http(rig.gofer, phone.id) as client:
        assert "sealed" in await used(client, "run_task", text="repeat what I said", ok=False)


async def test_a_password_that_reads_like_a_remark_does_not_reach_a_client(rig, phone):
    rig.script("Noted.", "It is wicked.")
    phone.run("my password is wicked")
    async with over_http(rig.gofer, phone.id) as client:
        assert (await used(client, "run_task", text="what was it?")).startswith("It is [password].")


async def test_memory_and_reminders_are_shared_with_the_phone(rig, phone):
    async with over_http(rig.gofer, phone.id) as client:
        await acted(client, ("goto", f"{rig.site.url}/page/1"))
        assert "claim" not in await used(client, "remember", text="The bicycle lock's serial is KX-4471.")
        await used(client, "remind", text="Oil the chain", at=datetime.now(UTC).isoformat())
    async with over_http(rig.gofer, "another") as client:
        assert "KX-4471" in await used(client, "recall", query="bicycle lock")
    assert phone.until("reminder")["text"] == "Oil the chain"


async def test_bad_calls_get_a_sentence(rig, phone):
    async with over_http(rig.gofer, phone.id) as client:
        assert "no tool named" in await used(client, "fly", ok=False)
        assert "steps" in await used(client, "act", ok=False)
        assert "empty" in await used(client, "run_task", text=" ", ok=False)
        assert "gofer mail add" in await used(client, "mail_search", query="ticket", ok=False)
    async with over_http(rig.gofer, "no/such") as client:
        assert "thread's id" in await used(client, "look", ok=False)


def test_the_inspector_works_a_page_over_http_and_over_stdio(rig, phone):
    inspector = from_npm("inspector", "@modelcontextprotocol/inspector-cli@0.22.0")
    program = inspector / "@modelcontextprotocol/inspector-cli/build/index.js"

    def called(target, tool, *arguments):
        command = ["node", program, *target, "--method", "tools/call", "--tool-name", tool, *arguments]
        done = subprocess.run(
            command, cwd=program.parent, env=environment(rig.gofer.home), capture_output=True, timeout=PATIENCE_S
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["content"][0]["text"]

    http = [f"{rig.gofer.url}/mcp", "--transport", "http", "--header", f"Authorization: Bearer {rig.gofer.token}"]
    steps = json.dumps([{"do": "goto", "value": f"{rig.site.url}/page/7"}])
    assert "Page 7" in called(http, "act", "--tool-arg", f"steps={steps}")
    assert "Page 7" in called([*GOFER, "mcp"], "look")
