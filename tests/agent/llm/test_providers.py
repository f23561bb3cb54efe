"""Each hosted provider's own wire format, against a local server that speaks it. No real provider is reached."""

import json

import pytest

from gofer.agent.llm import client
from gofer.agent.llm.types import Call, Offer, Prompt, Recent, TemporaryError
from gofer.errors import GoferError
from tests.support.http import LocalServer, QuietHandler

PROMPT = Prompt(
    "Fixed instructions.",
    "Opening words.",
    [
        Offer(
            "look", "Look.", {"type": "object", "properties": {"find": {"type": "string"}, "notes": {"type": "object"}}}
        )
    ],
    [Recent("call_7", "look", {}, "An earlier result.")],
    "A late hint.",
    [b"\x89PNG picture"],
)
ARGUMENTS = '{"find": "total"}'


def anthropic(model):
    usage = {"input_tokens": 100, "output_tokens": 9}
    message = {"id": "m", "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage}
    use = {"type": "tool_use", "id": "t", "name": "look", "input": {}}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Looking."}},
        {"type": "content_block_stop", "index": 0},
        {"type": "content_block_start", "index": 1, "content_block": use},
        {"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": ARGUMENTS}},
        {"type": "content_block_stop", "index": 1},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(model):
    response = {"id": "r", "object": "response", "created_at": 1_800_000_000, "model": model, "output": []}
    usage = {"input_tokens": 100, "output_tokens": 9, "total_tokens": 109}
    item = {"type": "function_call", "id": "f", "call_id": "c", "name": "look", "arguments": ""}
    return [
        {"type": "response.created", "response": response | {"status": "in_progress"}},
        {
            "type": "response.output_text.delta",
            "item_id": "m",
            "output_index": 0,
            "content_index": 0,
            "delta": "Looking.",
        },
        {"type": "response.output_item.added", "output_index": 1, "item": item},
        {"type": "response.function_call_arguments.delta", "item_id": "f", "output_index": 1, "delta": ARGUMENTS},
        {"type": "response.completed", "response": response | {"status": "completed", "usage": usage}},
    ]


def google(model):
    parts = [{"text": "Looking."}, {"functionCall": {"name": "look", "args": json.loads(ARGUMENTS)}}]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 9}
    return [{"candidates": [candidate], "usageMetadata": usage, "modelVersion": model}]


def openrouter(model):
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1_800_000_000, "model": model, "provider": "p"}
    function = {"index": 0, "id": "t", "type": "function", "function": {"name": "look", "arguments": ARGUMENTS}}
    choice = {"index": 0, "delta": {"role": "assistant", "content": "Looking.", "tool_calls": [function]}}
    usage = {"prompt_tokens": 100, "completion_tokens": 9, "total_tokens": 109}
    return [head | {"choices": [choice | {"finish_reason": "tool_calls"}], "usage": usage}]


PROVIDERS = [
    (anthropic, "claude-sonnet-4-6"),
    (openai, "gpt-5.6-terra"),
    (google, "gemini-3.1-pro-preview"),
    (openrouter, "anthropic/claude-sonnet-4.6"),
]


class Handler(QuietHandler):
    def do_POST(self):
        self.server.requests.append((str(self.headers), self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.send_response(self.server.status)
        self.send_header("Content-Type", "text/event-stream" if self.server.status == 200 else "application/json")
        self.end_headers()
        if self.server.status != 200:
            self.wfile.write(json.dumps({"error": {"code": self.server.status, "message": "No."}}).encode())
        for event in self.server.events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


@pytest.fixture
def server():
    with LocalServer(Handler) as started:
        started.requests, started.events, started.status = [], [], 200
        yield started


async def ask(server, provider, model, on_text=lambda _: None):
    connected = client.connect(provider.__name__, model, "the-key", server.url)
    return await client.request(connected, PROMPT, on_text, 60)


@pytest.mark.parametrize(("provider", "model"), PROVIDERS)
async def test_the_whole_prompt_goes_out_and_text_calls_and_usage_stream_back(server, provider, model):
    server.events, streamed = provider(model), []
    reply = await ask(server, provider, model, streamed.append)
    assert (streamed, reply.calls) == (["Looking."], [Call("look", {"find": "total"})])
    assert (reply.answered_by, reply.input_tokens, reply.output_tokens) == (model, 100, 9)
    assert reply.usd > 0
    [(headers, body)] = server.requests
    assert "the-key" in headers
    for part in ("Fixed instructions.", "Opening words.", "An earlier result.", "A late hint.", "image/png"):
        assert body.count(part) == 1


@pytest.mark.parametrize(("provider", "model"), PROVIDERS)
@pytest.mark.parametrize(("status", "passing"), [(401, False), (503, True)])
async def test_only_a_passing_error_is_marked_for_retry_and_the_sdk_itself_retries_nothing(
    server, provider, model, status, passing
):
    server.status = status
    with pytest.raises(GoferError) as raised:
        await ask(server, provider, model)
    assert (isinstance(raised.value, TemporaryError), len(server.requests)) == (passing, 1)


async def test_the_cost_that_openrouter_reports_counts_for_a_model_with_no_known_price(server):
    server.events = openrouter("new/model")
    server.events[0]["usage"]["cost"] = 0.25
    assert (await ask(server, openrouter, "new/model")).usd == 0.25


async def test_openai_is_told_to_store_nothing_and_to_cache_only_what_recurs(server):
    server.events = openai("gpt-5.6-terra")
    await ask(server, openai, "gpt-5.6-terra")
    request = json.loads(server.requests[0][1])
    assert (request["store"], request["prompt_cache_options"]["mode"]) == (False, "explicit")
    marked = [json.dumps(item) for item in request["input"] if "prompt_cache_breakpoint" in json.dumps(item)]
    assert ["Fixed instructions." in item for item in marked] == [True]
