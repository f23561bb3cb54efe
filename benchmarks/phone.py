"""The phone app on loopback: its first load, opening a thread of 100,000 events, and a tap in the live view."""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from gofer.agent import events as e
from gofer.agent.storage.home import open_home
from gofer.browser_tools.step import Step
from tests.support.server import serving
from tests.web_client.network import Network
from tests.web_client.phone import HOME_NETWORK, PHONE, Phone, launch_options
from tests.web_client.site import Site

SIZES = (1_000, 100_000)
OPENS, TAPS = 7, 40

# From the start of navigation until the frame after the one in which the last answer entered the page.
WHEN_SHOWN = """window.shown = new Promise(end => new MutationObserver(() => {
    if (document.querySelector(".timeline")?.textContent.includes("The last answer")) {
        requestAnimationFrame(() => setTimeout(() => end(performance.now())));
    }
}).observe(document, {childList: true, subtree: true}))"""
# From the finger's lifting until a picture of the other colour is decoded and the next frame begins.
WHEN_CHANGED = """() => {
    const image = document.querySelector(".stage img"), canvas = new OffscreenCanvas(1, 1).getContext("2d");
    const red = () => {
        canvas.drawImage(image, 100, 100, 1, 1, 0, 0, 1, 1);
        return canvas.getImageData(0, 0, 1, 1).data[2] < 128;
    };
    const before = red();
    let lifted;
    addEventListener("pointerup", event => (lifted = event.timeStamp), {once: true, capture: true});
    window.changed = new Promise(end => {
        image.onload = () => red() != before && requestAnimationFrame(() => end(performance.now() - lifted));
    });
}"""


def turn(number: int, answer: str) -> list[e.Event]:
    """Ten events, with a page of 8,000 characters among them."""
    call = e.ModelCall(model="m", purpose="acting", input_tokens=3000, output_tokens=50, ms=900)
    step = Step(do="goto", value=f"https://example.com/{number}")
    return [
        e.Said(id=str(number), text=f"Errand {number}"),
        e.TurnStarted(),
        e.Heard(message=number * 10 + 1, mode="new_goal"),
        call,
        e.ToolCall(name="act", arguments={"steps": [step.model_dump()]}),
        e.Stepped(step=step, ok=True, text="opened", url="https://example.com/"),
        e.ToolResult(name="act", ok=True, text=f"Page {number % 50}. " * 1000, ms=300),
        call,
        e.Answer(text=answer),
        e.TurnEnded(outcome="done", text=""),
    ]


async def write_threads(path: Path) -> None:
    async with open_home(path) as home:
        for size in SIZES:
            turns = [turn(number, "It is **done**.") for number in range(size // 10 - 1)]
            for start in range(0, len(turns), 200):
                await home.record.append(f"t{size}", *(event for each in turns[start : start + 200] for event in each))
            await home.record.append(f"t{size}", *turn(len(turns), "The last answer"))
            await home.database.execute("UPDATE threads SET turn_open = 0")


def first_load(browser, gofer) -> None:
    with Network(gofer.port) as network, browser.new_context(**PHONE) as context:
        phone = Phone(context, gofer, f"http://{HOME_NETWORK}:{network.port}").pair()
        phone.page.wait_for_load_state("networkidle")
        plain = phone.page.evaluate("performance.getEntries().reduce((sum, e) => sum + (e.decodedBodySize ?? 0), 0)")
        print(f"first load: {network.received / 1000:.1f} KB on the wire with headers, {plain / 1000:.1f} KB unpacked")


def opening(phone: Phone) -> None:
    phone.page.add_init_script(WHEN_SHOWN)
    times: dict[int, list[float]] = {size: [] for size in SIZES}
    for _ in range(OPENS):
        for size in SIZES:
            phone.page.goto("about:blank")
            phone.go(f"t/t{size}")
            times[size].append(phone.page.evaluate("shown"))
    for size, each in times.items():
        print(f"opening a thread of {size:,} events: median {statistics.median(each):.0f} ms, worst {max(each):.0f} ms")


def tapping(phone: Phone) -> None:
    with Site() as site:
        phone.go("new")
        phone.sees("What can I")
        phone.say(f"go to {site.url}/flicker")
        phone.sees("Nothing was submitted")
        phone.link("Watch the browser").tap()
        phone.button("Take over").tap()
        phone.page.wait_for_timeout(2000)
        times = []
        for _ in range(TAPS):
            phone.page.evaluate(WHEN_CHANGED)
            phone.page.touchscreen.tap(180, 250)
            times.append(phone.page.evaluate("changed"))
            time.sleep(0.1)
    p95 = statistics.quantiles(times, n=20)[-1]
    print(f"tap to new frame: median {statistics.median(times):.0f} ms, 95th percentile {p95:.0f} ms, of {TAPS}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(write_threads(home := Path(folder, "home")))
        with serving(home) as gofer, sync_playwright() as playwright:
            browser = playwright.chromium.launch(**launch_options())
            first_load(browser, gofer)
            phone = Phone(browser.new_context(**PHONE), gofer).pair()
            opening(phone)
            tapping(phone)


if __name__ == "__main__":
    main()
