"""`gofer install-browser`."""

import os
import shutil
import subprocess
import sys

import typer

from gofer.agent.settings import load_settings
from gofer.errors import GoferError

app = typer.Typer()

_SYSTEM_PACKAGES = {
    "apt-get": [["update", "-qq"], ["install", "-y", "-qq", "chromium", "fonts-liberation"]],
    "dnf": [["install", "-y", "chromium"]],
    "pacman": [["-S", "--noconfirm", "chromium"]],
    "zypper": [["--non-interactive", "install", "chromium"]],
}


@app.command()
def install_browser() -> None:
    """Make sure there is a browser: one that is installed, else Playwright's download, else the system's package."""
    settings = load_settings()
    if settings.browser_url or _works(settings.browser):
        return
    print("No browser was found; fetching Playwright's Chromium.", flush=True)
    subprocess.run([sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"], check=False)
    if _works(settings.browser):
        return
    if manager := next(filter(shutil.which, _SYSTEM_PACKAGES), None):
        print(f"That gave no browser that starts; installing Chromium with {manager}.", flush=True)
        sudo = ["sudo"] if os.geteuid() and shutil.which("sudo") else []
        for arguments in _SYSTEM_PACKAGES[manager]:
            command = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", manager, *arguments]
            subprocess.run(command, check=False, umask=0o022)
    if not _works(settings.browser):
        raise GoferError("No browser could be installed; install Chromium or Chrome, or set GOFER_BROWSER.", "browser")


def _works(setting: str | None) -> bool:
    from gofer.browser_tools.chromium.launch import find_browser

    try:
        path = find_browser(setting)
    except GoferError:
        if setting:
            raise
        return False
    # A download may lack system libraries. On Windows it lacks none, and asking would open a window.
    return os.name == "nt" or subprocess.run([path, "--version"], capture_output=True, check=False).returncode == 0
