"""What a large file costs on its way from the phone to a site: python -m benchmarks.upload [MB] [BROWSERS] [WAYS]

BROWSERS are local, playwright and cdp. WAYS are how the page sends the file: form, xhr, fetch, formdata, slice and
bytes. Both take commas. Without them, each browser sends by form and by fetch. The figures are how far each process's
peak memory rose, on Linux.
"""

import os
import re
import sys
import tempfile
import time
from contextlib import nullcontext, suppress
from pathlib import Path

import psutil

from tests.support.browser import serving_site
from tests.support.browsers import cdp_endpoint, playwright_server
from tests.support.model import ScriptedModel, act, in_order
from tests.support.server import serving

BROWSERS = {"local": nullcontext, "playwright": playwright_server, "cdp": cdp_endpoint}
_XHR = "r = new XMLHttpRequest; r.open('POST', '/file'); r.onload = thank; r.send({}); return false"
_FETCH = "(async () => fetch('/file', {{method: 'POST', body: {}}}).then(thank))(); return false"
WAYS = {
    "form": "",
    "xhr": _XHR.format("proof.files[0]"),
    "fetch": _FETCH.format("proof.files[0]"),
    "formdata": _FETCH.format("new FormData(this)"),
    "slice": _XHR.format("proof.files[0].slice(0, undefined, proof.files[0].type)"),
    "bytes": _FETCH.format("await proof.files[0].arrayBuffer()"),
}
PAGE = """<script>const thank = () => document.body.innerHTML = "<h1>Thank you. Claim received</h1>"</script>
    <form method=post action=/file enctype=multipart/form-data onsubmit="{}">
    <label>Proof <input type=file name=proof></label><button>Submit claim</button></form>"""


def peaks(pid: int) -> dict[str, int]:
    """In MB, of the server and of Playwright's process."""
    found = {"server": pid}
    for child in psutil.Process(pid).children():
        with suppress(psutil.Error):
            found |= {"Playwright": child.pid} if "run-driver" in child.cmdline() else {}
    statuses = {name: Path(f"/proc/{each}/status").read_text() for name, each in found.items()}
    return {name: int(re.search(r"VmHWM:\s+(\d+)", text)[1]) >> 10 for name, text in statuses.items()}


def measure(megabytes: int, browser: str, way: str) -> str:
    data = os.urandom(megabytes << 20)
    with (
        tempfile.TemporaryDirectory() as folder,
        serving_site() as site,
        BROWSERS[browser]() as remote,
        ScriptedModel(None) as model,
        serving(Path(folder, "home"), model, browser_url=remote and remote.url) as gofer,
    ):
        site.routes["/"] = PAGE.replace("{}", WAYS[way])
        sending = act(("upload", "Proof", "film.mov"), ("click", "Submit claim"))
        model.script = in_order(act(("goto", site.url)), "Open.", sending, "Sent.")
        (thread := gofer.thread()).run(f"open {site.url}")
        before, began = peaks(gofer.process.pid), time.monotonic()
        gofer.api.post(f"/api/threads/{thread.id}/files?name=film.mov", content=data).raise_for_status()
        thread.patience_s = 400
        thread.run("send the film")
        seconds, after = time.monotonic() - began, peaks(gofer.process.pid)
        assert [data in sent.body for sent in site.writes] == [True], thread.all("tool_result")[-1]["text"]
    rises = ", ".join(f"{name} +{after[name] - before[name]} MB" for name in before)
    return f"{megabytes} MB, {browser} browser, {way}: arrived whole in {seconds:.1f} s; {rises}"


def main(megabytes: str = "99", browsers: str = ",".join(BROWSERS), ways: str = "form,fetch") -> None:
    for browser in browsers.split(","):
        for way in ways.split(","):
            print(measure(int(megabytes), browser, way), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
