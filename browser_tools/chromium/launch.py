"""Finding a browser on this machine and starting it, or connecting to one elsewhere."""

import asyncio
import contextlib
import logging
import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from playwright.async_api import Browser, Error, Playwright
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_delay, wait_fixed

from gofer.browser_tools.chromium.display import Display, open_display
from gofer.browser_tools.chromium.region import Region
from gofer.errors import GoferError

log = logging.getLogger(__name__)

_COMMANDS = (
    "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
    "microsoft-edge", "microsoft-edge-stable", "brave-browser",
)  # fmt: skip
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
_WINDOWS_PROGRAMS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_DOWNLOADED = ("chrome-linux*/chrome", "chrome-mac*/*.app/Contents/MacOS/*", "chrome-win*/chrome.exe")
_CONNECT_MS = 15_000
_KEEP_TRYING_S = 3

_FEATURES_OFF = (
    # Sends a description of each form to Google, through the page's proxy.
    "AutofillServerCommunication",
    # The address bar's suggestions: two hidden pages for each window.
    "WebUIOmniboxPopup", "WebUIOmniboxAimPopup",
    # Builds the frame anew for each page of a site, which delays its first picture.
    "RenderDocument",
    # Chromium heeds only the last such list, so Playwright's is repeated. A test keeps it whole, but for
    # ThirdPartyStoragePartitioning: without that, a frame of another site can store nothing, and so nobody signs in.
    "AimEnabled", "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "LensOverlay", "MediaRouter",
    "NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding", "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView", "TcpPortRandomizationWin",
    "msEdgeUpdateLaunchServicesPreferredVersion", "msForceBrowserSignIn",
)  # fmt: skip

FLAGS = (
    f"--disable-features={','.join(_FEATURES_OFF)}",
    # Pages leave through the gate, which resolves for them. So this blocks only Chromium's own requests.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    # UDP would go around the gate.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
# Playwright gives a headless browser these. Nobody is at a window either, to hear it or to answer its prompts.
_WINDOW_FLAGS = ("--mute-audio", "--hide-scrollbars", "--deny-permission-prompts")

Window = Literal["auto", "on", "off"]


@dataclass(frozen=True)
class Launched:
    browser: Browser
    sandboxed: bool
    display: Display | None
    """None for a headless browser."""
    why_headless: str | None = None


def find_browser(setting: str | None) -> str:
    if setting:
        path = Path(setting).expanduser()
        found = shutil.which(path / "Contents/MacOS" / path.stem if path.suffix == ".app" else path)
        if not found:
            message = (
                f"GOFER_BROWSER is {setting}, which is no program; give the path of Chrome or Chromium, or unset it."
            )
            raise GoferError(message, "browser")
        return str(found)
    for candidate in _candidates():
        if found := shutil.which(candidate):
            return str(found)
    raise GoferError(
        "No browser was found; install Chrome or Chromium, or run `gofer install-browser`, "
        "or set GOFER_BROWSER to its path.",
        "browser",
    )


def _candidates() -> Iterator[str | Path]:
    yield from _COMMANDS
    yield from (Path(folder, name) for folder in ("/usr/bin", "/snap/bin") for name in _COMMANDS)
    yield "/opt/google/chrome/chrome"
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        yield from (folder / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)
    for variable in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
        if variable in os.environ:
            yield from (Path(os.environ[variable], program) for program in _WINDOWS_PROGRAMS)
    for download in sorted(_playwright_folder().glob("chromium-*"), reverse=True):
        for pattern in _DOWNLOADED:
            yield from download.glob(pattern)


def _playwright_folder() -> Path:
    caches = {"darwin": Path.home() / "Library/Caches", "win32": Path.home() / "AppData/Local"}
    cache = caches.get(sys.platform) or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or cache / "ms-playwright")


async def launch(
    playwright: Playwright | asyncio.Task[Playwright],
    setting: str | None,
    window: Window,
    region: Region,
    cleanup: contextlib.AsyncExitStack,
) -> Launched:
    """Start a browser, with a window if that is wanted and can be had. `cleanup` is given the ending of its display.

    Playwright may still be starting. The display then starts beside it.
    """
    path, why_headless = find_browser(setting), "GOFER_WINDOW is off"
    if window != "off":
        try:
            async with contextlib.AsyncExitStack() as attempt:
                launched = await _start(playwright, path, region, await attempt.enter_async_context(open_display()))
                cleanup.push_async_exit(attempt.pop_all())
                return launched
        except Error as error:
            why_headless = f"it did not start with one: {reason_of(error.message)}"
        except (GoferError, OSError) as error:
            why_headless = str(error)
    if window == "on":
        remedy = "run `gofer install-browser`, or unset GOFER_WINDOW"
        raise GoferError(f"GOFER_WINDOW is on, but {path} has no window ({why_headless}); {remedy}.", "browser")
    try:
        launched = await _start(playwright, path, region, None)
    except Error as error:
        message = f"{path} did not start ({reason_of(error.message)}); set GOFER_BROWSER to a working Chrome."
        raise GoferError(message, "browser") from None
    if window == "auto":
        log.warning("The browser has no window (%s), and some sites refuse such a browser.", why_headless)
    return replace(launched, why_headless=why_headless)


async def _start(
    playwright: Playwright | asyncio.Task[Playwright], path: str, region: Region, display: Display | None
) -> Launched:
    playwright = await playwright if isinstance(playwright, asyncio.Task) else playwright
    flags = [*FLAGS, *([f"--accept-lang={','.join(region.languages)}"] if region.languages else [])]
    env = {**os.environ, **({"TZ": region.zone} if region.zone else {})}
    if display:
        flags, env = [*flags, *_WINDOW_FLAGS, *display.flags], env | display.env
    sandbox = not (hasattr(os, "geteuid") and os.geteuid() == 0)
    while True:
        try:
            # Gofer takes the signals itself, to save logins first. Chromium ends when its pipe to us closes.
            browser = await playwright.chromium.launch(
                executable_path=path,
                headless=not display,
                args=flags,
                env={**env},
                chromium_sandbox=sandbox,
                handle_sigint=False,
                handle_sigterm=False,
                handle_sighup=False,
                timeout=60_000,
            )
        except Error as error:
            if not (
                sandbox and re.search(r"sandbox(ing)? (failed|helper)|usable sandbox|namespace", error.message, re.I)
            ):
                raise
            log.warning("Chromium's sandbox cannot run on this system, so the browser runs without it.")
            sandbox = False
        else:
            return Launched(browser, sandbox, display)


def speaks_cdp(url: str) -> bool:
    return url.startswith(("http://", "https://")) or "/devtools/browser" in url


def shown(url: str) -> str:
    """Without the path, query and login, any of which may be a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


async def connect(playwright: Playwright, url: str) -> Browser:
    if not re.match(r"(https?|wss?)://[^/]", url):
        message = "GOFER_BROWSER_URL must start with ws:// for a Playwright server, or http:// for a CDP endpoint."
        raise GoferError(message, "browser")
    try:
        # A balancer takes a moment to notice that one of its browsers has died.
        async for attempt in AsyncRetrying(
            retry=retry_if_exception_type(Error),
            stop=stop_after_delay(_KEEP_TRYING_S),
            wait=wait_fixed(0.5),
            reraise=True,
        ):
            with attempt:
                browser = await _connect(playwright, url)
    except Error as error:
        reason = reason_of(error.message.replace(url, shown(url)))
        message = (
            f"The remote browser at {shown(url)} cannot be used ({reason}); start it, or correct GOFER_BROWSER_URL."
        )
        raise GoferError(message, "browser") from None
    if browser.browser_type.name != "chromium":
        raise GoferError(
            f"The remote browser at {shown(url)} is not Chromium; start it with `--browser chromium`.", "browser"
        )
    return browser


async def _connect(playwright: Playwright, url: str) -> Browser:
    if speaks_cdp(url):
        return await playwright.chromium.connect_over_cdp(url, timeout=_CONNECT_MS, no_defaults=True)
    return await playwright.chromium.connect(url, timeout=_CONNECT_MS)


def reason_of(message: str) -> str:
    """The cause, in one line, from Playwright's long error."""
    if versions := re.search(r"server version: (\S+).*client version: (\S+)", message, re.S):
        return f"it runs Playwright {versions[1]} and Gofer needs {versions[2]}"
    if library := re.search(r"error while loading shared libraries: [^:]+", message):
        return library[0]
    if "Missing X server" in message or "without having a XServer" in message:
        return "it cannot reach the display"
    return re.sub(r"^\w+\.\w+: ", "", message.partition("\n")[0])[:200].rstrip(". ")
