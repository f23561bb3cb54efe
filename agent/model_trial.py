"""Trying the pinned models before they are saved. The acting one takes two rounds of a turn, with the real tools.

Most of what a provider refuses shows only in round two, when a call and its result are sent back. No tool is run.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from gofer.agent.llm.configured import PinnedModel, pinned_models
from gofer.agent.llm.types import Offer, Prompt, Recent, Reply
from gofer.agent.prompt.instructions import INSTRUCTIONS, offers
from gofer.agent.prompt.markup import data, tagged
from gofer.agent.services import build_services
from gofer.agent.settings import Settings
from gofer.agent.storage.home import open_home
from gofer.agent.threads.state import State
from gofer.errors import GoferError

_REQUEST = tagged("user", "A page is open. Look at it, and tell me when the library closes.")
_HINT = tagged("user", "One sentence will do.")
_PAGE = "# Town library\nThe library closes at six."
_LONG_PAGE = _PAGE + "".join(f"\nShelf {n} holds the books that came back to the desk last week." for n in range(330))
"""As long as real pages get, which shows whether a local server has the room for them."""


async def try_models(settings: Settings) -> str | None:
    """Raises with the reason if a model fails. Returns a doubt that is no reason to refuse one."""
    models = pinned_models(settings)
    await try_connections(model for model in models.values() if model is not models.get("acting"))
    if not (acting := models.get("acting")):
        return None
    prompt = Prompt(INSTRUCTIONS, _REQUEST, await _tools(settings))
    first = await _answer(acting, prompt)
    looked = Recent("call_1", "look", {}, data(_LONG_PAGE if acting.is_self_hosted else _PAGE))
    second = await _answer(acting, replace(prompt, recent=[looked], closing=_HINT))
    if first.calls or second.calls:
        return None
    if "<tool_call>" in first.text or '"arguments"' in first.text:
        advice = "Turn on tool calls in its server: --jinja for llama.cpp, --enable-auto-tool-choice for vLLM."
        raise GoferError(f"{acting.name} wrote its tool call as text. {advice}", "model")
    return f"{acting.name} answered, but called no tool when it should have. It may be unable to run errands."


async def try_connections(models: Iterable[PinnedModel]) -> None:
    for model in set(models):
        await _answer(model, Prompt("This is a test of the connection.", "Reply with the word: ready"))


async def _answer(model: PinnedModel, prompt: Prompt) -> Reply:
    reply = await model.reply(prompt, lambda _: None)
    if not (reply.text.strip() or reply.calls):
        where = " Check that the address is that of its API, which usually ends in /v1." * model.is_self_hosted
        raise GoferError(f"{model.name} gave an empty reply.{where}", "model")
    return reply


async def _tools(settings: Settings) -> list[Offer]:
    """Those of a new home, so that the trial needs no running server and sends nothing of the user's."""
    with TemporaryDirectory() as folder:
        async with open_home(Path(folder)) as home:
            tools = build_services(home, settings.model_copy(update={"home": Path(folder)})).tools.values()
            return offers([tool for tool in tools if not tool.usable or await tool.usable(State())])
