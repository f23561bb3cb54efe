"""`gofer setup`: ask for a model, try it and pin it."""

import asyncio
import os
import sys
from typing import Annotated

import typer

from gofer.agent.llm.configured import names_provider, route
from gofer.agent.settings import load_settings, save_settings, with_changes
from gofer.server.cli.common import read_secret

app = typer.Typer()

_CHOICES = """\
Which model should Gofer use? It must be able to call tools.
  anthropic:NAME, openai:NAME, google:NAME (Gemini) or openrouter:VENDOR/NAME
  or a bare NAME, for an OpenAI-compatible server such as llama.cpp or Ollama"""


@app.command()
def setup(
    model: Annotated[str | None, typer.Option(help="provider:name, or a bare name with --url.")] = None,
    url: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible server, such as http://localhost:11434/v1.")
    ] = None,
) -> None:
    """Choose a model. It is tried first, and pinned only if it passes."""
    from gofer.agent.model_trial import try_models

    home = load_settings().home
    if not model:
        print(_CHOICES)
    name: str = (model or typer.prompt("Model")).strip()
    if not url and not names_provider(name):
        url = typer.prompt("Base URL of its server", default=os.environ.get("GOFER_MODEL_URL")).strip()
    route(name, url)
    asking = "API key (leave empty if none is needed, or it is in the environment): "
    key = read_secret(asking) if sys.stdin.isatty() else sys.stdin.readline()
    changes = {"model": name, "model_url": url, "model_key": key.strip() or None}
    print(f"Trying {name}…", flush=True)
    # What was typed is tried, whatever the environment sets.
    typed = {setting: value for setting, value in changes.items() if value or setting == "model_url"}
    doubt = asyncio.run(try_models(with_changes(home, changes).model_copy(update=typed)))
    save_settings(home, changes)
    print(f"{name} answered, and is pinned in {home / 'config.toml'}. A running server uses it from its next turn.")
    if doubt:
        print(doubt)
    if os.environ.get("GOFER_MODEL", name) != name:
        print("GOFER_MODEL is set in the environment and wins over it; unset that.")
