"""`gofer threads`, `log`, `stats` and `diff`: reading the record, with or without a server."""

import json
import shutil
from dataclasses import asdict
from typing import Annotated

import typer

from gofer.agent.secrets.mask import masked_event
from gofer.agent.storage.home import Home
from gofer.agent.threads.log import course, describe, prompt_of, side_by_side
from gofer.agent.threads.stats import stats_of
from gofer.errors import GoferError
from gofer.server.cli.common import show, with_home

app = typer.Typer()

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TurnOption = Annotated[str, typer.Argument(help="THREAD:N for turn N, or THREAD for its last turn.")]


@app.command()
def threads() -> None:
    """List the threads, the latest first."""

    async def lines(home: Home) -> list[str]:
        return [f"{thread.updated_at[:16]}Z  {thread.id}  {thread.title}" for thread in await home.threads.all()]

    for line in with_home(lines):
        show(line)


@app.command()
def log(
    thread: str,
    as_json: AsJson = False,
    prompt: Annotated[int | None, typer.Option(help="Print the exact prompt of the model call with this seq.")] = None,
) -> None:
    """Print a thread's record in order."""

    async def work(home: Home) -> None:
        await _last_turn(home, thread)
        if prompt is not None:
            show(await prompt_of(home.record, thread, prompt))
            return
        mask = await home.record.export_mask(thread)
        async for stored in home.record.replay(thread):
            event = masked_event(stored, mask, own_words=True)
            if as_json:
                print(json.dumps(event.model_dump()))
            else:
                line = f"{event.seq:>4} {event.at} v{event.version} turn {event.turn} {event.type} {describe(event)}"
                show(line.rstrip().replace("\n", "\n       "))

    with_home(work)


@app.command()
def stats(thread: str, as_json: AsJson = False) -> None:
    """Count a thread's rounds, time, tokens, cost and avoidable trips."""

    async def work(home: Home) -> None:
        await _last_turn(home, thread)
        counts = asdict(await stats_of(home.record.replay(thread)))
        if as_json:
            print(json.dumps(counts))
            return
        usd = counts["usd"]
        counts["usd"] = "unknown" if usd is None else f"{usd:.4f}"
        names = {"usd": "cost in USD", "model_ms": "ms in the model", "tool_ms": "ms in tools"}
        for name, count in counts.items():
            print(f"{names.get(name, name.replace('_', ' '))}: {count}")

    with_home(work)


@app.command()
def diff(a: TurnOption, b: TurnOption) -> None:
    """Set two turns side by side, from the first point where they part."""

    async def course_of(home: Home, name: str) -> list[str]:
        thread, _, number = name.partition(":")
        last = await _last_turn(home, thread)
        if number and not (number.isdecimal() and 1 <= int(number) <= last):
            raise GoferError(f"Thread {thread} has turns 1 to {last}, and no turn {number!r}.")
        return course(await home.record.events(thread, turn=int(number or last)))

    async def work(home: Home) -> None:
        width = max(shutil.get_terminal_size((160, 24)).columns, 60) // 2 - 2
        rows = side_by_side(await course_of(home, a), await course_of(home, b), width)
        show("\n".join([f"{a:<{width}}   {b}", *rows]))

    with_home(work)


async def _last_turn(home: Home, thread: str) -> int:
    if not (position := await home.threads.position(thread)) or not position.seq:
        raise GoferError(f"There is no thread {thread!r} in {home.path}; `gofer threads` lists them.")
    return position.turn
