"""Whether a task that is to run later, with nobody there, could run at all."""

from datetime import UTC, datetime

from gofer.agent.llm.config import Config
from gofer.agent.plain_commands import grammar
from gofer.agent.secrets.codes import UNKEPT, without_passwords
from gofer.errors import GoferError
from gofer.text import one_line


def check_task(config: Config, text: str) -> None:
    if UNKEPT in without_passwords(text):
        raise GoferError(
            "A task for later cannot keep a password, so nothing was set. Store the password under Settings, Secrets, "
            "and write {{secret:NAME}} in its place."
        )
    if "acting" in config.models:
        return
    if unknown := next((each for each in grammar.split(text) if not grammar.parse(each, datetime.now(UTC))), None):
        raise GoferError(
            f"This task would need a model: {one_line(unknown, 120)!r} is not one of the plain commands, so nothing "
            "was set. Set a model first, or ask for a reminder instead."
        )
