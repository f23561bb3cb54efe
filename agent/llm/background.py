"""Model calls that are no round of a turn, such as those that memory makes."""

from gofer.agent.events import Purpose
from gofer.agent.llm.config import Config
from gofer.agent.llm.configured import call_model
from gofer.agent.llm.retries import attempts
from gofer.agent.llm.types import Prompt
from gofer.agent.storage.home import Home


async def ask_model(
    home: Home, config: Config, thread: str, purpose: Purpose, instructions: str, text: str
) -> str | None:
    """None if no model is set. The call is recorded in `thread`, unless that was deleted meanwhile."""
    if not (model := config.models.get(purpose)):
        return None
    prompt = Prompt(instructions, text)
    async for attempt in attempts():
        with attempt:
            reply, event, blobs = await call_model(model, purpose, prompt, home.vault.mask_all, lambda _: None)
    if await home.threads.position(thread):
        await home.record.append(thread, event, blobs=blobs)
    return reply.text
