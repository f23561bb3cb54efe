import json

import pytest

from gofer.browser_tools.browser import Browser
from gofer.browser_tools.chromium import launch
from gofer.browser_tools.network.fence import Fence
from gofer.errors import GoferError
from tests.support.browser import running_browser
from tests.support.browsers import KeptLogins, chromium, open_browser
from tests.support.outside import ROOT
from tests.support.sites import serving_site


def program(path, script=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def test_with_no_browser_the_remedy_is_named_and_following_it_works(tmp_path, monkeypatch):
    which = launch.shutil.which
    monkeypatch.setattr(launch.shutil, "which", lambda name: which(name) if str(tmp_path) in str(name) else None)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(GoferError, match=r"No browser was found.*gofer install-browser") as error:
        launch.find_browser(None)
    assert error.value.cause == "browser"
    downloaded = program(tmp_path / "chromium-1300/chrome-linux64/chrome")
    assert launch.find_browser(None) == downloaded


def test_the_setting_may_be_a_mac_app_and_is_never_passed_over(tmp_path):
    inside = program(tmp_path / "Some Browser.app/Contents/MacOS/Some Browser")
    assert launch.find_browser(str(tmp_path / "Some Browser.app")) == inside
    with pytest.raises(GoferError, match="GOFER_BROWSER is"):
        launch.find_browser(str(tmp_path / "missing"))


async def test_a_browser_that_does_not_start_is_one_sentence(tmp_path):
    path = program(tmp_path / "broken", "echo 'error while loading shared libraries: libnss3.so: no' >&2; exit 127")
    browser = Browser(path=path, url=None, fence=Fence(), logins=KeptLogins())
    with pytest.raises(GoferError, match=r"^[^\n]*did not start \(.*libnss3.so\); set GOFER_BROWSER[^\n]*$"):
        await browser.session("one").page()
    assert not browser.status()["running"]


async def test_a_remote_browser_that_is_down_is_one_sentence_without_its_key(monkeypatch):
    monkeypatch.setattr(launch, "_KEEP_TRYING_S", 0)
    with serving_site() as gone:
        pass
    async with open_browser(url=f"ws://ana:sesame@127.0.0.1:{gone.port}/sesame?token=sesame") as browser:
        with pytest.raises(GoferError, match=r"^[^\n]*correct GOFER_BROWSER_URL.$") as error:
            await browser.session("first").page()
    assert "sesame" not in str(error.value) + str(browser.status())


async def test_the_sandbox_is_tried_first_and_given_up_only_where_it_cannot_run(tmp_path, monkeypatch, caplog):
    script = f"""case "$*" in *--no-sandbox*) exec "{chromium()}" "$@";; esac; echo 'No usable sandbox!' >&2; exit 1"""
    monkeypatch.setattr(launch.os, "geteuid", lambda: 1000)
    browser = Browser(path=program(tmp_path / "confined", script), url=None, fence=Fence(), logins=KeptLogins())
    try:
        await browser.session("first").page()
        assert browser.status()["sandbox"] is False
    finally:
        await browser.close()
    assert "sandbox cannot run" in caplog.text


def test_the_containers_browsers_have_the_features_of_a_local_one():
    assert launch.FLAGS[0] in json.loads((ROOT / "deploy/browser-server.json").read_text())["args"]


async def test_playwright_dying_as_it_starts_is_blamed_on_the_browser(monkeypatch):
    monkeypatch.setenv("NODE_OPTIONS", "--require /nowhere.js")
    async with running_browser() as browser:
        with pytest.raises(GoferError, match="Playwright did not start") as failure:
            await browser.session("early").page()
    assert failure.value.cause == "browser"
