"""The turn engine's figures, from a real server with a scripted model: python -m benchmarks.engine"""

import asyncio
import itertools
import json
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from gofer.agent import events as e
from gofer.agent.storage.home import open_home
from tests.support.gate import Gate
from tests.support.model import ScriptedModel, act, call
from tests.support.rig import Rig, rigged
from tests.support.server import Gofer, wait_for

STOPS = 20


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        with ScriptedModel(None) as model:
            start_and_idle(folder, model)
        asyncio.run(grow(folder / "home", {"short": 1_000, "long": 100_000}))
        with rigged(folder, max_rounds=200) as rig:
            prompt_sizes(rig)
            stop_times(rig)
            round_times(rig)


def start_and_idle(folder: Path, model: ScriptedModel) -> None:
    """With a model pinned and the embedder loaded. The model is never called."""
    gofer = Gofer(folder / "idle", model, embedding_model=None)
    seconds = []
    for _ in range(5):
        started = time.perf_counter()
        gofer.start()
        seconds.append(time.perf_counter() - started)
        wait_for(lambda: not gofer.api.get("/healthz").json()["warming"])
        server = psutil.Process(gofer.process.pid)
        wait_for(lambda server=server: server.cpu_percent(1) < 2)
        megabytes = sum(each.memory_info().rss for each in [server, *server.children(recursive=True)]) / 1e6
        gofer.end()
    print(
        f"ready: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s of 5; idle: {megabytes:.0f} MB"
    )


async def grow(path: Path, sizes: dict[str, int]) -> None:
    async with open_home(path) as home:
        for thread, size in sizes.items():
            for turn in range(size // 50):
                rounds = [
                    event
                    for step in range(15)
                    for event in (
                        e.ModelCall(model="scripted", purpose="acting", input_tokens=1, output_tokens=1, ms=1),
                        e.ToolCall(name="list", arguments={"name": f"list {turn} {step}"}),
                        e.ToolResult(name="list", ok=True, text=f"Nothing on list {turn} {step}.", ms=1),
                    )
                ]
                opening = [e.Said(id=str(turn), text=f"errand {turn}"), e.TurnStarted()]
                await home.record.append(thread, *opening, e.Heard(message=turn * 50 + 1, mode="new_goal"), *rounds)
                await home.record.append(thread, e.Answer(text="Done."), e.TurnEnded(outcome="done", text=""))


def prompt_sizes(rig: Rig) -> None:
    thread = rig.script(rig.goto("/page/1"), *[act(("click", "Next"))] * 99, "Done.")
    thread.run("page through to the end")
    first = rig.model.prompts[0].request
    fixed = len(json.dumps(first["tools"])) + len(first["messages"][0]["content"])
    print(f"fixed instructions and {len(first['tools'])} tool schemas: {fixed} characters")
    tenth, hundredth = (fixed + len(rig.model.prompts[n]) - len(first["messages"][0]["content"]) for n in (9, 99))
    print(f"prompt at round 10: {tenth}, at round 100: {hundredth} characters ({hundredth / tenth:.2f})")


def stop_times(rig: Rig) -> None:
    def timed(thread) -> float:
        started = time.perf_counter()
        thread.stop()
        thread.until("turn_ended", outcome="stopped")
        return (time.perf_counter() - started) * 1000

    times: dict[str, list[float]] = {"model call": [], "page load": [], "waiting approval": []}
    for number in range(STOPS):
        gate = Gate()
        thread = rig.script(gate.then("Late."), rig.goto("/page/1"), rig.order(f"part {number}"))
        for place, reached in zip(
            times, [gate.reached, rig.site.gate("/page/1").reached, lambda t=thread: t.until("approval")], strict=True
        ):
            thread.say("go on")
            reached()
            times[place].append(timed(thread))
        gate.open()
        rig.gofer.api.delete(f"/api/threads/{thread.id}")
    for place, each in times.items():
        print(f"Stop in a {place}: 95th percentile {statistics.quantiles(each, n=20)[-1]:.0f} ms of {STOPS}")


def round_times(rig: Rig) -> None:
    """From one request reaching the model to the next, less the time in the tool; the model answers at once."""

    def measure(thread_id: str, after: int, first, step) -> float:
        arrivals: list[float] = []

        def script(prompt):
            arrivals.append(time.perf_counter() * 1000)
            return first if len(arrivals) == 1 else step() if len(arrivals) <= 60 else "Done."

        rig.script(script)
        thread = rig.gofer.thread(thread_id, after)
        thread.run("page through to the end")
        gaps = [later - earlier for earlier, later in itertools.pairwise(arrivals)]
        return statistics.median(
            gap - result["ms"] for gap, result in zip(gaps, thread.all("tool_result"), strict=True)
        )

    paging = measure("paging", 0, rig.goto("/page/1"), lambda: act(("click", "Next")))
    calls = [event for event in rig.gofer.api.get("/api/threads/paging/events?limit=1000").json() if "purpose" in event]
    in_call = statistics.median(call["ms"] for call in calls)
    print(f"a round with a prompt full of pages: median {paging:.1f} ms, of which {in_call:.1f} ms in the model call")
    numbers = itertools.count()

    def listing():
        return call("list", name=f"list {next(numbers)}")

    short, long = measure("short", 1_000, listing(), listing), measure("long", 100_000, listing(), listing)
    print(f"a round after 1,000 events: {short:.1f} ms, after 100,000: {long:.1f} ms ({long / short:.2f})")


if __name__ == "__main__":
    main()
