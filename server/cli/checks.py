"""Trying each thing that Gofer depends on. It takes no lock, so it works beside a running server."""

import asyncio
import ipaddress
import logging
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

import httpx2
from playwright.async_api import Error, async_playwright

from gofer.agent.backup import damage_in, locked_kinds
from gofer.agent.llm.configured import pinned_models
from gofer.agent.mail import Mailboxes
from gofer.agent.memory.index.embedder import Embedder
from gofer.agent.model_trial import try_connections
from gofer.agent.settings import Settings, load_settings
from gofer.agent.storage.home import open_home
from gofer.agent.storage.logins import StoredLogins
from gofer.browser_tools.chromium import launch
from gofer.browser_tools.chromium.region import Region
from gofer.errors import GoferError
from gofer.server.client import call, running_server

CheckStatus = Literal["ok", "note", "FAIL"]
Found = tuple[CheckStatus, str]

_PATIENCE_S = 120
_FULL_MB, _LOW_MB = 200, 1000


@dataclass(frozen=True)
class Finding:
    part: str
    verdict: CheckStatus
    text: str


async def findings() -> AsyncIterator[Finding]:
    try:
        settings = load_settings()
    except GoferError as error:
        yield Finding("settings", "FAIL", str(error))
        return
    for part, check in _CHECKS.items():
        try:
            async with asyncio.timeout(_PATIENCE_S):
                verdict, text = await check(settings)
        except GoferError as error:
            verdict, text = "FAIL", str(error)
        except TimeoutError:
            verdict, text = "FAIL", f"No answer in {_PATIENCE_S} s; check the network, and that it is running."
        except OSError as error:
            verdict, text = "FAIL", f"{error}; check that {settings.home} is yours to write and its disk has room."
        yield Finding(part, verdict, text)


async def _data(settings: Settings) -> Found:
    async with open_home(settings.home) as home:
        if fault := await asyncio.to_thread(damage_in, home.database.path):
            return "FAIL", f"{home.database.path} is damaged ({fault}); use `gofer restore --replace` with a backup."
        await StoredLogins(home).load("default")  # Like the vault, it opens only with the right key.
        if await locked_kinds(home) or home.cipher.problem:
            return "FAIL", home.cipher.problem
    return "ok", f"{settings.home} is sound."


async def _disk(settings: Settings) -> Found:
    free = shutil.disk_usage(settings.home).free // 1_000_000
    used = sum(file.stat().st_size for name in ("gofer.db*", "files/**/*") for file in settings.home.glob(name)) / 1e6
    text = f"Gofer uses {used:,.0f} MB, and {free:,} MB are free."
    if free < _LOW_MB:
        return "FAIL" if free < _FULL_MB else "note", f"{text} Free some space, or lower GOFER_DISK_BUDGET_MB."
    return "ok", text


async def _browser(settings: Settings) -> Found:
    logging.getLogger(launch.__name__).setLevel(logging.ERROR)  # Its warnings are among the findings.
    async with async_playwright() as playwright, AsyncExitStack() as cleanup:
        if settings.browser_url:
            browser, local = await launch.connect(playwright, settings.browser_url), None
        else:
            local = await launch.launch(playwright, settings.browser, settings.window, Region(), cleanup)
            browser = local.browser
        where = launch.shown(settings.browser_url) if settings.browser_url else launch.find_browser(settings.browser)
        try:
            page = await browser.new_page()
            await page.screenshot()
            is_headless = "Headless" in await page.evaluate("navigator.userAgent")
        except Error as error:
            reason = launch.reason_of(error.message)
            return "FAIL", f"{where} starts but shows no page ({reason}); give it more memory, or set GOFER_BROWSER."
        finally:
            await browser.close()
    notes = [_headless_note(settings, local)] if is_headless else []
    if local and not local.sandboxed:
        notes.append("It runs without its sandbox; for that, run Gofer as an ordinary user with user namespaces.")
    window = ""
    if local and local.display:
        window = ", in a window on " + ("a virtual display" if local.display.is_virtual else "the desktop")
    return "note" if notes else "ok", " ".join([f"Chromium {browser.version} at {where} works{window}.", *notes])


def _headless_note(settings: Settings, local: launch.Launched | None) -> str:
    if not local:
        return "It is headless, and some sites refuse such a browser; start it with a window, as under `xvfb-run`."
    remedy = "unset GOFER_WINDOW" if settings.window == "off" else "on Linux, `gofer install-browser` installs Xvfb"
    return f"It is headless ({local.why_headless}), and some sites refuse such a browser; {remedy}."


async def _model(settings: Settings) -> Found:
    if not settings.model:
        return "note", "None is set, so only plain commands work; `gofer setup` sets one."
    try:
        await try_connections(pinned_models(settings).values())
    except GoferError as error:
        return "FAIL", f"{error} `gofer setup` tries another model, address or key."
    return "ok", f"{', '.join(dict.fromkeys(model.name for model in pinned_models(settings).values()))} answered."


async def _mail(settings: Settings) -> Found:
    async with open_home(settings.home) as home:
        mailboxes = Mailboxes(home)
        try:
            problems = await mailboxes.check()
        finally:
            await mailboxes.close()
    if failed := [f"{name}: {problem}" for name, problem in problems.items() if problem]:
        return "FAIL", " ".join([*failed, "`gofer mail add` stores a mailbox anew."])
    if not problems:
        return "note", "No mailbox is stored; `gofer mail add` stores one."
    return "ok", f"Signed in to {', '.join(problems)}."


async def _embedder(settings: Settings) -> Found:
    """Never a failure: memory works without it."""
    logging.getLogger(Embedder.__module__).setLevel(logging.ERROR)
    if (embedder := Embedder(settings.embedding_model)).state == "off":
        return "note", f"{embedder.note} Unset GOFER_EMBEDDING_MODEL to search by meaning."
    with suppress(TimeoutError):
        if await asyncio.wait_for(embedder.load(), _PATIENCE_S / 2):
            return "ok", f"{embedder.name} is loaded."
    return "note", f"{embedder.note} Let Gofer reach the model hub once, or set GOFER_EMBEDDING_MODEL to a folder."


async def _address(settings: Settings) -> Found:
    contact = running_server(settings.home)
    status = await asyncio.to_thread(call, contact, "GET", "/api/status") if contact else None
    if not status or status["temporary"]:
        return "note", "No server is running, so no phone can reach Gofer; start one with `gofer serve`."
    url = status["url"]
    try:
        async with httpx2.AsyncClient(trust_env=url.startswith("https:"), timeout=20) as client:
            (await client.get(f"{url}/healthz")).raise_for_status().json()["warming"]
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, KeyError, TypeError) as error:
        why = str(error).partition("\n")[0] or type(error).__name__
        return "FAIL", f"Gofer runs, but does not answer at {url} ({why}); check GOFER_PUBLIC_URL, proxy and firewall."
    if _is_loopback(urlsplit(url).hostname or ""):
        return "note", f"Only this machine can reach {url}; serve with --host 0.0.0.0, or set GOFER_PUBLIC_URL."
    if not url.startswith("https:"):
        return "note", f"{url} answers from this machine. Web push, and use away from home, need HTTPS in front."
    return "ok", f"{url} answers from this machine."


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


_CHECKS: dict[str, Callable[[Settings], Awaitable[Found]]] = {
    "data": _data,
    "disk": _disk,
    "browser": _browser,
    "model": _model,
    "mail": _mail,
    "embedder": _embedder,
    "address": _address,
}
