"""The model pinned for each purpose. There is no fallback: a pinned model answers, or the call fails and says why."""

import asyncio
import os
import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from gofer.agent.events import ModelCall, Purpose
from gofer.agent.llm.dialect import Demand, demands_named, likely_demands
from gofer.agent.llm.types import Model, Prompt, RefusedError, Reply, ServerError
from gofer.agent.secrets.mask import Mask
from gofer.agent.settings import Settings
from gofer.agent.storage.record import Blob
from gofer.errors import GoferError
from gofer.text import in_strings

if TYPE_CHECKING:
    from pydantic_ai.models import Model as Client

PROVIDERS = ("anthropic", "openai", "openai-chat", "google", "openrouter")
_ALIASES = {"gemini": "google", "google-gla": "google"}
_NO_PICTURES = "(You cannot be shown pictures.)"
_CHARS_PER_TOKEN = 6
"""More than any tokenizer reaches on a prompt."""
_SMALL_CONTEXT_CHARS = 14_000
"""Up to here a prompt fits even a context of 4,096 tokens."""

os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"


class PinnedModel:
    def __init__(self, name: str, settings: Settings) -> None:
        self.name, self._settings = name, settings
        self.sees = settings.model_sees is not False
        self._demands: frozenset[Demand] | None = None

    async def warm(self) -> "Client":
        """Load the provider's library, which takes seconds, off the event loop."""
        return self._client if "_client" in vars(self) else await asyncio.to_thread(lambda: self._client)

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        try:
            return await self._reply_in_dialect(prompt, on_text)
        except (RefusedError, ServerError) as error:
            if not prompt.pictures:
                raise
            # There is no way to ask whether a model takes pictures, and servers refuse them in any words.
            blind = replace(prompt, pictures=(), closing=f"{prompt.closing}\n{_NO_PICTURES}".strip())
            reply = await self._reply_in_dialect(blind, on_text)
            if not self._settings.model_sees and (isinstance(error, RefusedError) or "image" in str(error).lower()):
                self.sees = False
            return reply

    @property
    def is_self_hosted(self) -> bool:
        """Or at any other address that the user gave."""
        return route(self.name, self._settings.model_url)[2] is not None

    async def _reply_in_dialect(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        client = await self.warm()
        from gofer.agent.llm.client import request

        demands, changed = self._demands, frozenset[Demand]()
        if demands is None:
            demands = likely_demands(self.name) if self.is_self_hosted else frozenset()
        while True:
            try:
                reply = await request(client, prompt, on_text, self._settings.model_timeout_s, demands)
                break
            except GoferError as error:
                named = demands_named(error.words if isinstance(error, RefusedError) else str(error)) - changed
                if not (named and prompt.recent):
                    if len(key := self._settings.model_key or "") > 7:  # Some servers repeat it.
                        error.args = (str(error).replace(key, "…"),)
                    raise
                demands, changed = demands ^ named, changed | named
        self._demands = demands if changed else self._demands
        if self.is_self_hosted and _was_truncated(prompt, reply.input_tokens):
            raise GoferError(
                f"The server of {self.name} read only {reply.input_tokens:,} tokens of the prompt, and dropped the "
                "rest, which may hold the errand. Give it a context of 32,000 tokens or more: for Ollama, start it "
                "with OLLAMA_CONTEXT_LENGTH=32768.",
                "model",
            )
        return reply

    @cached_property
    def _client(self) -> "Client":
        provider, name, url = route(self.name, self._settings.model_url)
        acting = route(self._settings.model or self.name, self._settings.model_url)
        # The key belongs to the acting model's provider and goes to no other, and OPENAI_API_KEY goes to no `url`.
        key = self._settings.model_key if (provider, url) == (acting[0], acting[2]) else None
        from gofer.agent.llm.client import connect

        return connect(provider, name, key or ("none" if url else None), url)


def _was_truncated(prompt: Prompt, input_tokens: int) -> bool:
    """Ollama drops the oldest messages without a word. It keeps the instructions and tools: a count too small even
    for those is no true count."""
    fixed, *rest = (len(re.sub(r"(\W)\1+", r"\1", part)) for part in prompt.parts())
    whole = fixed + sum(rest)
    return whole > _SMALL_CONTEXT_CHARS and fixed < input_tokens * _CHARS_PER_TOKEN < whole


def names_provider(model: str) -> bool:
    """A bare name may hold a colon too, as in `qwen3:8b`."""
    prefix, _, name = model.partition(":")
    return bool(name) and _ALIASES.get(prefix, prefix) in PROVIDERS


def route(model: str, url: str | None) -> tuple[str, str, str | None]:
    """The provider, the model's name there, and the URL if the server is the user's own."""
    prefix, _, name = model.partition(":")
    provider, known = _ALIASES.get(prefix, prefix), names_provider(model)
    if url and (not known or provider.startswith("openai")):
        if not _is_address(url):
            raise GoferError(
                f"The model's URL must be an address that starts with http:// or https://, and is {url!r}.", "model"
            )
        return "openai-chat", name if known else model, url.rstrip("/").removesuffix("/chat/completions")
    if not known:
        raise GoferError(
            f"{model!r} names no provider. Write provider:name with one of {', '.join(PROVIDERS)}, "
            "or set GOFER_MODEL_URL to its server.",
            "model",
        )
    return provider, name, None


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


def pinned_models(settings: Settings) -> dict[Purpose, PinnedModel]:
    names: dict[Purpose, str | None] = {
        "acting": settings.model,
        "reflecting": settings.reflecting_model or settings.model,
        "judging": settings.judging_model or settings.model,
    }
    models = {name: PinnedModel(name, settings) for name in names.values() if name}
    return {purpose: models[name] for purpose, name in names.items() if name}


async def call_model(
    model: Model, purpose: Purpose, prompt: Prompt, mask: Mask, on_text: Callable[[str], None]
) -> tuple[Reply, ModelCall, list[Blob]]:
    """One attempt, with the event and the blobs that record it."""
    prompt, started = _masked(prompt, mask), time.monotonic()
    reply = await model.reply(prompt, on_text)
    blobs = [Blob(part.encode()) for part in prompt.parts()]
    event = ModelCall(
        model=model.name,
        purpose=purpose,
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        ms=round((time.monotonic() - started) * 1000),
        answered_by=reply.answered_by,
        usd=reply.usd,
        prompt=[blob.hash for blob in blobs],
    )
    return reply, event, blobs


def _masked(prompt: Prompt, mask: Mask) -> Prompt:
    recent = [replace(r, arguments=in_strings(r.arguments, mask), result=mask(r.result)) for r in prompt.recent]
    return replace(prompt, opening=mask(prompt.opening), recent=recent, closing=mask(prompt.closing))
