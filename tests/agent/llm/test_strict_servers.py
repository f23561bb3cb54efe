"""Whole turns against servers that each hold Gofer to one provider's published rule. No real provider is reached."""

import json
import re

import pytest

from gofer.agent.llm.configured import PinnedModel
from gofer.agent.llm.retries import PATIENCE_S, pause_after
from gofer.agent.llm.types import BusyError, Prompt, Recent, TemporaryError
from gofer.agent.model_trial import try_models
from gofer.agent.settings import Settings
from gofer.errors import GoferError
from tests.support.gate import Gate
from tests.support.http import LocalServer, QuietHandler
from tests.support.model import Refusal, ScriptedModel, call, in_order


def calls_in(request):
    return [message for message in request["messages"] if message.get("tool_calls")]


def deepseek(request):
    """pydantic_ai/providers/deepseek.py"""
    if any("reasoning_content" not in message for message in calls_in(request)):
        return "The `reasoning_content` in the thinking mode must be passed back to the API."
    return None


def kimi(request):
    if any(not message.get("reasoning_content") for message in calls_in(request)):
        return "thinking is enabled but reasoning_content is missing in assistant tool call message at index 2"
    return None


def gemini(request):
    for message in calls_in(request):
        if not message["tool_calls"][0].get("extra_content", {}).get("google", {}).get("thought_signature"):
            return "Function call is missing a thought_signature in functionCall parts."
    return None


def mistral(request):
    """mistral-common's validator.py"""
    roles = [message["role"] for message in request["messages"]]
    if "tool user" in " ".join(roles):
        return "Unexpected role 'user' after role 'tool'"
    for message in calls_in(request):
        if not re.fullmatch("[a-zA-Z0-9]{9}", found := message["tool_calls"][0]["id"]):
            return f"Tool call id was {found} but must be a-z, A-Z, 0-9, with a length of 9."
    return None


def no_extras(request):
    for name in ("reasoning_content", "extra_content", "store"):
        if f'"{name}"' in json.dumps(request):
            return f"property '{name}' is unsupported"
    return None


def text_only(request):
    if any(not isinstance(message.get("content") or "", str) for message in request["messages"]):
        return "messages.content must be a string"
    return None


def llama_cpp(request):
    """grammars/README.md: an object takes only the keys that its schema names."""
    for tool in request["tools"]:
        notes = tool["function"]["parameters"]["properties"].get("notes")
        if notes and "facts" not in notes.get("properties", {}) and notes.get("additionalProperties") is not True:
            return "the grammar has no place for notes.facts"
    return None


def held_to(rule, script):
    return lambda prompt: Refusal(400, {"message": why}) if (why := rule(prompt.request)) else script(prompt)


def settings_for(tmp_path, url, model="some-model"):
    return Settings(home=tmp_path, model=model, model_url=url, embedding_model="none")


@pytest.mark.parametrize("rule", [deepseek, kimi, gemini, mistral, no_extras, llama_cpp, text_only])
def test_a_turn_of_five_rounds_with_a_hint_and_a_picture_is_taken(rig, rule):
    def slowly(prompt):
        gate.hold()
        return call("look", picture=True)

    gate, thread = Gate(), rig.script("unused")
    replies = in_order(rig.goto("/page/1"), rig.goto("/page/2"), slowly, call("recall", query="x"), "Done.")
    rig.model.script = held_to(rule, replies)
    thread.say("look at two pages")
    gate.reached()
    thread.until("said", id=thread.say("the blue one"))
    gate.open()
    assert thread.finish()["outcome"] == "done"
    assert [each["name"] for each in thread.all("tool_call")] == ["act", "act", "look", "recall"]
    assert "the blue one" in rig.model.prompts[-1]
    assert any("[picture]" in prompt for prompt in rig.model.prompts)
    if rule is text_only:  # The model is now known not to see, which the next tests must not inherit.
        rig.gofer.api.put("/api/settings/limits", json={"max_usd": 5}).raise_for_status()


@pytest.mark.parametrize(
    ("name", "rule", "requests"),
    [
        ("deepseek-flash", deepseek, 2),
        ("gemini-3-pro", gemini, 2),
        ("Devstral-Small", mistral, 2),
        ("kimi-k3", no_extras, 3),
    ],
)
async def test_a_name_spares_the_refusal_and_a_wrong_guess_is_corrected_once(tmp_path, name, rule, requests):
    prompt = Prompt("Fixed.", "Go.", recent=[Recent("call_12", "look", {}, "A page.")], closing="A hint.")
    with ScriptedModel(None, background=held_to(rule, lambda _: "Fine.")) as server:
        model = PinnedModel(name, settings_for(tmp_path, server.url, name))
        assert [(await model.reply(prompt, lambda _: None)).text for _ in range(2)] == ["Fine."] * 2
        assert len(server.background_prompts) == requests


class Canned(QuietHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, kind, body = self.server.answer(request)
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())


def streamed(delta, finish="stop", **usage):
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1_800_000_000, "model": "m"}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15} | usage
    chunk = head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], "usage": usage}
    return 200, "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


def refusing(status, **error):
    return lambda _: (status, "application/json", json.dumps({"error": error}))


def ollama(context):
    """server/prompt.go: the system message, the tools and as many of the last messages as fit."""

    def answer(request):
        sizes = [len(json.dumps(each)) // 4 for each in [request["tools"], *request["messages"]]]
        while sum(sizes) > context and len(sizes) > 3:
            del sizes[2]
        return streamed({"content": "Six.", "tool_calls": [LOOK]}, prompt_tokens=min(sum(sizes), context))

    return answer


LOOK = {"index": 0, "id": "t", "type": "function", "function": {"name": "look", "arguments": "{}"}}
FAILING = {
    "empty reply": lambda _: (200, "text/html", "<h1>Welcome</h1>"),
    "empty": lambda _: (200, "application/json", '{"error": "no such model"}'),
    "no history": lambda r: refusing(400, message="no history")(r) if calls_in(r) else streamed({"tool_calls": [LOOK]}),
    "OLLAMA_CONTEXT_LENGTH": ollama(4096),
    "as text": lambda _: streamed({"content": '<tool_call>{"name": "look"}</tool_call>'}),
    "declined": lambda _: streamed({"tool_calls": [LOOK]}, "content_filter"),
    "ended in an error": lambda _: streamed({"content": "The claim was"}, "error"),
    "flagged: violence": refusing(403, message="Your input was flagged", metadata={"reasons": ["violence"]}),
    "error: no tools here": refusing(400, message="Provider returned error", metadata={"raw": "no tools here"}),
    "key … is blocked": refusing(403, message="The key sk-or-v1-abc is blocked"),
}


@pytest.mark.parametrize("told", FAILING)
async def test_the_trial_names_why_a_server_cannot_run_errands(tmp_path, told):
    with LocalServer(Canned) as server:
        server.answer = FAILING[told]
        with pytest.raises(GoferError, match=told):
            await try_models(settings_for(tmp_path, server.url))


async def test_the_trial_passes_a_model_with_room_and_doubts_one_that_calls_no_tool(tmp_path):
    with LocalServer(Canned) as server:
        server.answer = ollama(32_768)
        assert await try_models(settings_for(tmp_path, server.url)) is None
        server.answer = lambda _: streamed({"content": "Hello."})
        assert "called no tool" in await try_models(settings_for(tmp_path, server.url))


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"model_key": "sk-ab…yz"}, "not whole"),
        ({"model_url": "http://[::1/v1"}, "must be an address"),
        ({"model": "openai-chat:gpt-5.6-terra"}, "refused the request"),
    ],
)
async def test_a_setting_that_cannot_work_is_named_before_anything_is_sent(tmp_path, changes, told):
    with ScriptedModel(lambda _: "Hello.") as server, pytest.raises(GoferError, match=told):
        await try_models(settings_for(tmp_path, server.url).model_copy(update=changes))
    assert not server.keys


@pytest.mark.parametrize(
    ("error", "patient", "least", "most"),
    [
        (BusyError(""), True, PATIENCE_S - 30, PATIENCE_S),
        (BusyError(""), False, 5, 10),
        (TemporaryError(""), True, 5, 10),
    ],
)
def test_only_a_busy_model_is_waited_for_for_minutes(error, patient, least, most):
    waited, tries = 0, 1
    while pause := pause_after(error, tries, waited, patient):
        waited, tries = waited + pause, tries + 1
    assert least <= waited <= most
