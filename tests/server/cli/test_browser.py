"""`gofer install-browser`, with Playwright's real installer and stand-ins for the system's commands."""

import os
import shutil

import pytest

from gofer.browser_tools.chromium import launch
from gofer.errors import GoferError
from gofer.server.cli.browser import install_browser
from tests.support.sites import Request, serving_site

NOISE = "for n in 1 2 3 4 5 6 7 8 9; do echo Unpacking $n; echo debconf: $n >&2; done"


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Makes a command on a machine that has no browser, and whose download of one is refused."""

    def make(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    for name in ("env", "cp"):
        (tmp_path / name).symlink_to(shutil.which(name))
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("GOFER_")]:
        monkeypatch.delenv(name)
    make("Xvfb", "")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setattr(launch, "_candidates", lambda: ["chromium"])
    monkeypatch.setattr(Request, "do_GET", lambda request: request.answer(status=403))
    for name in ("PATH", "GOFER_HOME", "PLAYWRIGHT_BROWSERS_PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    with serving_site() as site:
        monkeypatch.setenv("PLAYWRIGHT_DOWNLOAD_HOST", site.url)
        yield make


def test_a_working_browser_needs_no_word(program, capfd):
    program("chromium", "echo Chromium 1")
    install_browser()
    assert capfd.readouterr() == ("", "")


def test_apt_takes_no_recommended_packages_and_all_is_said_in_three_lines(program, tmp_path, capfd):
    program("packaged", "")
    program("apt-get", f'{NOISE}; cd {tmp_path}; echo "$@" >asked; [ $1 = update ] || cp packaged chromium')
    install_browser()
    assert "--no-install-recommends chromium" in (tmp_path / "asked").read_text()
    out, err = capfd.readouterr()
    _, fallback, done = out.splitlines()
    assert "code 403" in fallback and "apt-get" in fallback and (done, err) == ("Chromium is installed.", "")


def test_a_failure_names_its_cause(program, capfd):
    program("apt-get", f"echo 'E: Could not get lock /var/lib/dpkg/lock' >&2; {NOISE}; exit 100")
    with pytest.raises(GoferError, match=r"installed \(E: Could not get lock /var/lib/dpkg/lock\); install"):
        install_browser()
    assert len("".join(capfd.readouterr()).splitlines()) == 2


def test_a_chosen_browser_that_does_not_start_is_not_replaced(program, monkeypatch, capfd):
    program("mine", "echo 'mine: libnss3.so is missing' >&2; exit 127")
    monkeypatch.setenv("GOFER_BROWSER", "mine")
    with pytest.raises(GoferError, match=r"GOFER_BROWSER does not start \(mine: libnss3.so is missing\)"):
        install_browser()
    assert capfd.readouterr() == ("", "")


def test_xvfb_is_installed_beside_a_browser_that_works(program, tmp_path, capfd):
    program("chromium", "echo Chromium 1")
    (tmp_path / "Xvfb").rename(tmp_path / "packaged")
    program("apt-get", f'cd {tmp_path}; case "$*" in install*" xvfb") cp packaged Xvfb;; esac')
    install_browser()
    assert capfd.readouterr().out.endswith("Xvfb is installed.\n")


def test_lacking_xvfb_is_a_failure_only_where_a_window_is_demanded(program, tmp_path, monkeypatch, capfd):
    program("chromium", "echo Chromium 1")
    (tmp_path / "Xvfb").unlink()
    program("apt-get", "echo 'E: Are you root?' >&2; exit 100")
    install_browser()
    assert "(E: Are you root?). Until it is, the browser is headless" in capfd.readouterr().out
    monkeypatch.setenv("GOFER_WINDOW", "on")
    with pytest.raises(GoferError, match="Xvfb could not be installed"):
        install_browser()
