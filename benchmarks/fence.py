"""What the fence adds to a page load, beside plain Playwright in the same run: `python -m benchmarks.fence`."""

import asyncio
import multiprocessing
import socket
import statistics
import time
from contextlib import AsyncExitStack

import uvicorn
from playwright.async_api import async_playwright

from tests.support.browsers import chromium, open_browser, playwright_server

ROUNDS = 25
PAGES = {"one document": (0, 0), "40 files of 25 KB": (40, 25_000)}


async def site(scope, receive, send):
    _, kind, count, size, *_ = (scope["path"] + "/0/0").split("/")
    scripts = "".join(f'<script src="/file/{number}/{size}"></script>' for number in range(int(count)))
    body = f'<link rel=icon href="data:,">{scripts}<p>Done' if kind == "page" else " " * int(size)
    headers = [
        (b"content-type", b"text/html" if kind == "page" else b"text/javascript"),
        (b"cache-control", b"no-store"),
    ]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body.encode()})


def serve(listener):
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    uvicorn.Server(uvicorn.Config(site, log_level="error", lifespan="off", timeout_keep_alive=60)).run([listener])


async def measure(base):
    async with AsyncExitStack() as stack:
        playwright = await stack.enter_async_context(async_playwright())
        remote, plain_remote = (stack.enter_context(playwright_server()).url for _ in range(2))

        async def fenced(**options):
            return await (await stack.enter_async_context(open_browser(**options))).session("one").page()

        pairs = {
            "local, gate": (await playwright.chromium.launch(executable_path=chromium()), await fenced()),
            "remote, checkpoint": (
                await playwright.chromium.connect(plain_remote),
                await fenced(url=remote, gate="off"),
            ),
        }
        for name, (plain, ours) in pairs.items():
            tabs = [await plain.new_page(), ours]
            for what, (count, size) in PAGES.items():
                times = [[await load(tab, f"{base}/page/{count}/{size}") for tab in tabs] for _ in range(ROUNDS + 3)]
                without, within = (statistics.median(column) for column in zip(*times[3:], strict=True))
                print(f"{name}, {what}: {within:.0f} ms against {without:.0f} ms plain, ratio {within / without:.2f}")


async def load(tab, url):
    start = time.perf_counter()
    await tab.goto(url)
    return (time.perf_counter() - start) * 1000


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.Process(target=serve, args=[listener], daemon=True)
        server.start()
        asyncio.run(measure(f"http://127.0.0.1:{listener.getsockname()[1]}"))
