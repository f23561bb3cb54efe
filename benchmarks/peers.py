"""Other browser tools, installed from their registries into the cache, each behind one `await tool(...)`."""

import asyncio
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright

from gofer.browser_tools.chromium.launch import find_browser
from tests.support.packages import from_npm, from_pypi, installed

VERSIONS = {"@playwright/mcp": "0.0.86", "agent-browser": "0.41.2", "browser-use": "0.13.14"}
WIDTH, HEIGHT = 1280, 900
FLAGS = ["--no-sandbox", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
_QUIET = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "BROWSER_USE_LOGGING_LEVEL": "critical",
    "AGENT_BROWSER_NO_VERSION_CHECK": "1",
}


def _node_tool(name):
    """The path of a package's command, and an environment with a Node that is new enough for it."""
    packages = from_npm("peers", *(f"{each}@{VERSIONS[each]}" for each in ("@playwright/mcp", "agent-browser")))
    path = os.environ["PATH"]
    if int(subprocess.check_output(["node", "-p", "parseInt(process.versions.node)"])) < 24:
        if not shutil.which("micromamba"):
            raise SystemExit("The peers need Node 24, or micromamba to fetch it.")
        fetched = installed("node", ["micromamba", "create", "-y", "-p", "./env", "-c", "conda-forge", "nodejs=24"])
        path = f"{fetched / 'env/bin'}{os.pathsep}{path}"
    return packages / ".bin" / name, os.environ | _QUIET | {"PATH": path}


@asynccontextmanager
async def _conversation(*command, **options):
    """A process that answers one line of JSON with another."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "limit": 1 << 27}
    process = await asyncio.create_subprocess_exec(*command, **pipes, **options)

    async def ask(question, wanted=lambda _: True):
        process.stdin.write(f"{json.dumps(question)}\n".encode())
        while not wanted(answer := json.loads(await process.stdout.readline())):
            pass
        return answer

    try:
        yield ask
    finally:
        process.stdin.close()
        await process.wait()


@asynccontextmanager
async def playwright_mcp():
    """`await tool("browser_click", target=...)` gives the result's text."""
    command, environment = _node_tool("playwright-mcp")
    launch = {"executablePath": find_browser(None), "args": FLAGS, "chromiumSandbox": False}
    numbers = itertools.count(1)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "settings.json").write_text(json.dumps({"browser": {"launchOptions": launch}}))
        flags = ["--headless", "--isolated", "--config=settings.json", f"--viewport-size={WIDTH}x{HEIGHT}"]
        async with _conversation(command, *flags, cwd=folder, env=environment) as ask:

            async def call(method, **params):
                message = {"jsonrpc": "2.0", "id": next(numbers), "method": method, "params": params}
                return (await ask(message, lambda answer: answer.get("id") == message["id"]))["result"]

            async def tool(name, /, **arguments):
                result = await call("tools/call", name=name, arguments=arguments)
                text = "\n".join(part.get("text", "") for part in result["content"])
                assert not result.get("isError"), f"{name}: {text}"
                return text

            me = {"name": "benchmark", "version": "0"}
            await call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=me)
            tool.folder = Path(folder)
            tool.offers = [_offer(each) for each in (await call("tools/list"))["tools"]]
            yield tool


def _offer(listed):
    function = {"name": listed["name"], "description": listed["description"], "parameters": listed["inputSchema"]}
    return {"type": "function", "function": function}


@asynccontextmanager
async def agent_browser():
    """`await tool(["open", url], ["snapshot"])` runs one batch."""
    command, environment = _node_tool("agent-browser")
    with tempfile.TemporaryDirectory() as folder:
        settings = {"SOCKET_DIR": folder, "EXECUTABLE_PATH": find_browser(None), "ARGS": "\n".join(FLAGS)}
        environment |= {f"AGENT_BROWSER_{name}": value for name, value in settings.items()}
        # npm's launcher adds Node's start to every call, which an ordinary install avoids by linking the binary.
        binaries = command.resolve().parent.glob(f"agent-browser-{os.uname().sysname.lower()}-*")
        arch = {"x86_64": "x64", "aarch64": "arm64"}.get(os.uname().machine, os.uname().machine)
        binary = next(each for each in binaries if each.name.endswith(arch) and "musl" not in each.name)
        binary.chmod(0o755)

        async def tool(*commands):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            process = await asyncio.create_subprocess_exec(
                binary, "batch", "--bail", env=environment, cwd=folder, **pipes
            )
            return (await process.communicate(json.dumps(commands).encode()))[0].decode()

        try:
            await tool(["open", "about:blank"], ["set", "viewport", str(WIDTH), str(HEIGHT)])
            yield tool
        finally:
            await tool(["close"])


@asynccontextmanager
async def browser_use():
    """`await tool(url)` gives the text of the whole page, not only of the part near the viewport."""
    site = from_pypi("browser-use", f"browser-use=={VERSIONS['browser-use']}")
    command = [os.path.realpath(sys.executable), "-SP", Path(__file__).with_name("peer_browser_use.py")]
    settings = json.dumps(
        {"executable_path": find_browser(None), "args": FLAGS, "viewport": {"width": WIDTH, "height": HEIGHT}}
    )
    async with _conversation(*command, settings, env=os.environ | _QUIET | {"PYTHONPATH": str(site)}) as ask:
        yield ask


@asynccontextmanager
async def plain_page():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser(None), args=FLAGS)
        yield await browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        await browser.close()
