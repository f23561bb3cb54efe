"""`gofer install-browser`."""

import os
import re
import shutil
import subprocess
import sys

import typer

from gofer.agent.settings import load_settings
from gofer.browser_tools.chromium.display import find_xvfb, has_desktop
from gofer.errors import GoferError
from gofer.text import one_line

app = typer.Typer()

# How each installs a package, and its names for the browser and Xvfb. No recommended packages: those would bring in
# network and printing services.
_MANAGERS = {
    "apt-get": ("install -y -qq --no-install-recommends", "chromium fonts-liberation", "xvfb"),
    "dnf": ("install -y --setopt=install_weak_deps=False", "chromium", "xorg-x11-server-Xvfb"),
    "pacman": ("-S --noconfirm", "chromium", "xorg-server-xvfb"),
    "zypper": ("--non-interactive install --no-recommends", "chromium", "xorg-x11-server-Xvfb"),
}


@app.command()
def install_browser() -> None:
    """Make sure there is a browser, and on Linux Xvfb for its window. What is installed already is used."""
    settings = load_settings()
    if settings.browser_url:
        return
    if problem := _browser_problem(settings.browser):
        if settings.browser:  # Installing another would not change which one is used.
            raise GoferError(f"GOFER_BROWSER does not start ({problem}); correct it, or unset it.", "browser")
        _install_chromium()
    if settings.window != "off" and sys.platform == "linux" and not find_xvfb():
        _install_xvfb(is_needed=settings.window == "on" and not has_desktop())


def _install_chromium() -> None:
    print("No working browser was found; fetching Playwright's Chromium, which can take a few minutes.", flush=True)
    failure = _run([sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"])
    problem = _browser_problem(None)
    if problem and (manager := _manager()):
        print(f"That did not work ({failure or problem}); installing Chromium with {manager}.", flush=True)
        failure = _install_with(manager, _MANAGERS[manager][1])
        problem = _browser_problem(None)
    if problem:
        remedy = "install Chromium or Chrome, or set GOFER_BROWSER"
        raise GoferError(f"No browser could be installed ({failure or problem}); {remedy}.", "browser")
    print("Chromium is installed.")


def _install_xvfb(is_needed: bool) -> None:
    failure: str | None = "no known package manager was found"
    if manager := _manager():
        print(f"Installing Xvfb with {manager}, so that the browser has a window that nobody sees.", flush=True)
        failure = _install_with(manager, _MANAGERS[manager][2])
    problem = f"Xvfb could not be installed ({failure or 'it is not on the PATH'})"
    if find_xvfb():
        print("Xvfb is installed.")
    elif is_needed:
        raise GoferError(f"{problem}; install it, or unset GOFER_WINDOW.", "browser")
    else:
        meanwhile = "opens its windows on the desktop" if has_desktop() else "is headless, and some sites refuse that"
        print(f"{problem}. Until it is, the browser {meanwhile}.")


def _manager() -> str | None:
    return next(filter(shutil.which, _MANAGERS), None)


def _install_with(manager: str, packages: str) -> str | None:
    """Why it failed, or None. One broken source fails an update, so the installation is tried all the same."""
    sudo = ["sudo"] if os.geteuid() and shutil.which("sudo") else []
    command = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", manager]
    steps = ["update -qq"] * (manager == "apt-get") + [f"{_MANAGERS[manager][0]} {packages}"]
    failures = [_run([*command, *step.split()]) for step in steps]
    return failures[-1] and "; ".join(dict.fromkeys(filter(None, failures)))


def _browser_problem(setting: str | None) -> str | None:
    from gofer.browser_tools.chromium.launch import find_browser

    try:
        path = find_browser(setting)
    except GoferError:
        if setting:
            raise
        return "no browser was found"
    # A download may lack system libraries. On Windows it lacks none, and asking would open a window.
    return None if os.name == "nt" else _run([path, "--version"])


def _run(command: list[str]) -> str | None:
    """Run it without showing its output. Returns the line that says why it failed, or None if it worked."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False, umask=0o022)
    except OSError as error:
        return f"{command[0]}: {error.strerror}"
    if done.returncode == 0:
        return None
    lines = [line for line in (done.stderr.strip() or done.stdout).splitlines() if line.strip()]
    errors = [line for line in lines if re.match(r"(?i)(e|error):", line)]
    return one_line(errors[0] if errors else lines[-1] if lines else f"exit status {done.returncode}", 250).rstrip(".")
