"""A provider's failures as sentences for the user. Only a `TemporaryError` is tried again."""

import re
from urllib.parse import urlsplit

from pydantic_ai import exceptions as errors
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model as Client

from gofer.agent.llm.types import SETUP, BusyError, RefusedError, ServerError, TemporaryError
from gofer.errors import GoferError
from gofer.text import one_line

_KEY = re.compile(r"\b(?:sk-|AIza)\S+|(?<=Bearer )\S+|\b[A-Za-z0-9_]{32,}")
# Finish reasons of compatible servers, which pydantic-ai passes on as they are.
_BROKE_OFF = ("error", "abort", "network_error", "insufficient_system_resource")


def explained(error: errors.AgentRunError, client: Client, timeout_s: float) -> GoferError:
    model, status = client.model_name, getattr(error, "status_code", None)
    body, wait = getattr(error, "body", None), getattr(error, "retry_after", None)
    said = one_line(_KEY.sub("…", _words_of(body) or error.message), 300).rstrip(".")
    observed = f"HTTP {status}: {said}" if status else said
    whole = f"{body or ''} {said}".lower()

    if isinstance(error, errors.ModelQuotaExceededError) or status == 402 or "insufficient_quota" in whole:
        return GoferError(f"The quota for {model} is used up ({observed}). Add credit, then say continue.", "model")
    if status == 403:  # Moderation, a region and a key's own limit all give this.
        return GoferError(f"The provider of {model} did not allow the request ({observed}).", "model")
    if isinstance(error, errors.ModelAuthenticationError) or status == 401:
        # The provider's words are left out, since some repeat a part of the key.
        return GoferError(
            f"The provider of {model} refused the API key, or wants one (HTTP {status}). {SETUP}", "model"
        )
    if isinstance(error, errors.ModelContextWindowExceededError) or "context size" in whole:
        return GoferError(f"The prompt does not fit the context of {model} ({observed}). Choose a larger one.", "model")
    if isinstance(error, errors.ModelNotFoundError) or status == 404:
        bare = " Most servers' addresses end in /v1." * (not urlsplit(client.base_url or "/v1").path.strip("/"))
        return RefusedError(f"The model {model} was not found at {client.base_url} ({observed}).{bare} {SETUP}", whole)
    if isinstance(error, errors.ModelTimeoutError) and "ReadTimeout" in repr(_chain(error)):
        return GoferError(f"{model} sent nothing for {timeout_s:g} s. Check its server, then say continue.", "model")
    if isinstance(error, errors.ModelConnectionError) and not status:
        advice = "Check the address and that its server runs, then say continue."
        return TemporaryError(f"The model {model} could not be reached at {client.base_url} ({said}). {advice}")
    if isinstance(error, errors.ModelRequestRejectedError) or (status and status < 500 and status not in (408, 429)):
        return RefusedError(f"The model {model} refused the request ({observed}). {SETUP}", whole)
    if isinstance(error, errors.ModelRateLimitError | errors.ModelOverloadedError) or status in (429, 503, 529):
        return BusyError(f"The model {model} is busy ({observed}). Say continue to try again.", wait)
    message = f"The model {model} failed ({observed}). Say continue to try again."
    return ServerError(message, wait) if status == 500 else TemporaryError(message, wait)


def raise_if_cut_short(response: ModelResponse, model: str) -> None:
    """What came before a filter or an error is no answer, and its calls must not run."""
    details = response.provider_details or {}
    if response.finish_reason == "content_filter":
        words = one_line(str(details.get("refusal") or "its provider's filter stopped the reply"), 200).rstrip(".")
        advice = "Nothing of that reply was done. Word it differently, or choose another model."
        raise GoferError(f"The model {model} declined ({words}). {advice}", "model")
    if response.finish_reason == "error" or details.get("finish_reason") in _BROKE_OFF:
        raise TemporaryError(f"The reply of {model} ended in an error. Say continue to try again.")


def _words_of(body: object) -> str:
    """OpenRouter puts the cause, in the words of the provider behind it, under `metadata`."""
    match body:
        case [first, *_]:
            return _words_of(first)
        case {"message": message, "metadata": {"raw": cause} | {"reasons": cause}}:
            return f"{message}: {', '.join(map(str, cause)) if isinstance(cause, list) else cause}"
        case {"error": inner} | {"message": inner} | {"detail": inner} if inner:
            return _words_of(inner)
    return str(body or "")


def _chain(error: BaseException) -> list[BaseException]:
    return [error, *_chain(error.__cause__)] if error.__cause__ else [error]
