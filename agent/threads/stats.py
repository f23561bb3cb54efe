"""What a thread cost, and how much of it was avoidable."""

from collections.abc import AsyncIterable
from dataclasses import dataclass

from gofer.agent import events as e


@dataclass
class Stats:
    turns: int = 0
    rounds: int = 0
    background_calls: int = 0
    model_ms: int = 0
    tool_calls: int = 0
    tool_ms: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None
    """Of the calls whose price is known; None if there are none."""
    rereads: int = 0
    repeated_downloads: int = 0
    failed_steps: int = 0
    nudges: int = 0


async def stats_of(events: AsyncIterable[e.Event]) -> Stats:
    stats, step_failed = Stats(), False
    read: set[str] = set()
    downloaded: set[str] = set()
    async for event in events:
        match event:
            case e.TurnStarted():
                stats.turns += 1
            case e.ModelCall():
                stats.rounds += event.purpose == "acting"
                stats.background_calls += event.purpose != "acting"
                stats.model_ms += event.ms if event.purpose == "acting" else 0
                stats.input_tokens += event.input_tokens
                stats.output_tokens += event.output_tokens
                stats.usd = stats.usd if event.usd is None else (stats.usd or 0) + event.usd
            case e.Stepped(ok=False):
                step_failed = True
            case e.ToolResult():
                stats.tool_calls += 1
                stats.tool_ms += event.ms
                stats.failed_steps += step_failed or not (event.ok or event.cut_by)
                step_failed = False
                stats.repeated_downloads += len(downloaded & event.previews.keys())
                downloaded |= event.previews.keys()
                if event.read:
                    stats.rereads += event.name != "act" and event.read.digest in read
                    read.add(event.read.digest)
            case e.Nudge():
                stats.nudges += 1
    return stats
