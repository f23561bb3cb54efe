"""The model pinned for each purpose. There is no fallback: a pinned model answers, or the call fails and says why."""

import asyncio
import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from gofer.agent.events import ModelCall, Purpose
from gofer.agent.llm.types import Model, Prompt, Reply, TemporaryError
from gofer.agent.secrets.mask import Mask
from gofer.agent.settings import Settings
from gofer.agent.storage.record import Blob
from gofer.errors import GoferError
from gofer.text import in_strings

if TYPE_CHECKING:
    from pydantic_ai.models import Model as Client

PROVIDERS = ("anthropic", "openai", "openai-chat", "google", "openrouter")
_ALIASES = {"gemini": "google", "google-gla": "google"}
_LONGEST_WAIT_S = 120

os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"


class PinnedModel:
    def __init__(self, name: str, settings: Settings) -> None:
        self.name, self._settings = name, settings
        self.sees = settings.model_sees is not False

    async def warm(self) -> "Client":
        """Load the provider's library, which takes seconds, off the event loop."""
        return self._client if "_client" in vars(self) else await asyncio.to_thread(lambda: self._client)

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        client = await self.warm()
        from gofer.agent.llm.client import request

        try:
            return await request(client, prompt, on_text, self._settings.model_timeout_s)
        except GoferError as error:
            # There is no way to ask whether a model takes pictures.
            if not prompt.pictures or self._settings.model_sees or not _about_pictures(str(error)):
                raise
        self.sees = False
        blind = replace(prompt, pictures=(), closing=f"{prompt.closing}\n(You cannot be shown pictures.)".strip())
        return await self.reply(blind, on_text)

    @cached_property
    def _client(self) -> "Client":
        provider, name, url = route(self.name, self._settings.model_url)
        acting = route(self._settings.model or self.name, self._settings.model_url)
        # The key belongs to the acting model's provider and goes to no other, and OPENAI_API_KEY goes to no `url`.
        key = self._settings.model_key if (provider, url) == (acting[0], acting[2]) else None
        from gofer.agent.llm.client import connect

        return connect(provider, name, key or ("none" if url else None), url)


def _about_pictures(error: str) -> bool:
    return any(word in error.lower() for word in ("image", "vision", "multimodal"))


def names_provider(model: str) -> bool:
    """A bare name may hold a colon too, as in `qwen3:8b`."""
    prefix, _, name = model.partition(":")
    return bool(name) and _ALIASES.get(prefix, prefix) in PROVIDERS


def route(model: str, url: str | None) -> tuple[str, str, str | None]:
    """The provider, the model's name there, and the URL if the server is the user's own."""
    prefix, _, name = model.partition(":")
    provider, known = _ALIASES.get(prefix, prefix), names_provider(model)
    if url and (not known or provider.startswith("openai")):
        if not url.startswith(("http://", "https://")):
            raise GoferError(f"The model's URL must start with http:// or https://, and is {url!r}.", "model")
        return "openai-chat", name if known else model, url.rstrip("/").removesuffix("/chat/completions")
    if not known:
        raise GoferError(
            f"{model!r} names no provider. Write provider:name with one of {', '.join(PROVIDERS)}, "
            "or set GOFER_MODEL_URL to its server.",
            "model",
        )
    return provider, name, None


def pinned_models(settings: Settings) -> dict[Purpose, PinnedModel]:
    names: dict[Purpose, str | None] = {
        "acting": settings.model,
        "reflecting": settings.reflecting_model or settings.model,
        "judging": settings.judging_model or settings.model,
    }
    models = {name: PinnedModel(name, settings) for name in names.values() if name}
    return {purpose: models[name] for purpose, name in names.items() if name}


async def try_models(settings: Settings) -> None:
    """Raises with the reason unless each pinned model answers."""
    for model in set(pinned_models(settings).values()):
        await model.reply(Prompt("This is a test of the connection.", "Reply with the word: ready"), lambda _: None)


def attempts() -> AsyncRetrying:
    def passing(error: BaseException) -> bool:
        return isinstance(error, TemporaryError) and (error.retry_after or 0) <= _LONGEST_WAIT_S

    def pause(attempt: RetryCallState) -> float:
        asked: float | None = getattr(attempt.outcome and attempt.outcome.exception(), "retry_after", None)
        return asked or 0.25 * 2.0**attempt.attempt_number

    return AsyncRetrying(retry=retry_if_exception(passing), wait=pause, stop=stop_after_attempt(5), reraise=True)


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
