"""`gofer install-browser`."""

import os
import re
import shutil
import subprocess
import sys

import typer

from gofer.agent.settings import load_settings
from gofer.errors import GoferError
from gofer.text import one_line

app = typer.Typer()

# Without recommended packages, which would bring in network and printing services.
_SYSTEM_PACKAGES = {
    "apt-get": [["update", "-qq"], ["install", "-y", "-qq", "--no-install-recommends", "chromium", "fonts-liberation"]],
    "dnf": [["install", "-y", "--setopt=install_weak_deps=False", "chromium"]],
    "pacman": [["-S", "--noconfirm", "chromium"]],
    "zypper": [["--non-interactive", "install", "--no-recommends", "chromium"]],
}


@app.command()
def install_browser() -> None:
    """Make sure there is a browser: one that is installed, else Playwright's download, else the system's package."""
    settings = load_settings()
    if settings.browser_url or not (problem := _browser_problem(settings.browser)):
        return
    if settings.browser:  # Installing another would not change which one is used.
        raise GoferError(f"GOFER_BROWSER does not start ({problem}); correct it, or unset it.", "browser")
    print("No working browser was found; fetching Playwright's Chromium, which can take a few minutes.", flush=True)
    failure = _run([sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"])
    problem = _browser_problem(None)
    if problem and (manager := next(filter(shutil.which, _SYSTEM_PACKAGES), None)):
        print(f"That did not work ({failure or problem}); installing Chromium with {manager}.", flush=True)
        failure = _install_with(manager)
        problem = _browser_problem(None)
    if problem:
        remedy = "install Chromium or Chrome, or set GOFER_BROWSER"
        raise GoferError(f"No browser could be installed ({failure or problem}); {remedy}.", "browser")
    print("Chromium is installed.")


def _install_with(manager: str) -> str | None:
    """Why it failed, or None. One broken source fails an update, so the installation is tried all the same."""
    sudo = ["sudo"] if os.geteuid() and shutil.which("sudo") else []
    command = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", manager]
    failures = [_run([*command, *arguments]) for arguments in _SYSTEM_PACKAGES[manager]]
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
