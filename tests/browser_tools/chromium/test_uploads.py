"""A large file goes through the browser's disk, so that it does not come back in the browser's events."""

import os
from contextlib import nullcontext
from pathlib import Path

import pytest

from gofer.browser_tools.chromium import interceptor, playwright_process
from gofer.errors import GoferError
from tests.support.browser import Reply, Visitor, running_browser, serving_site
from tests.support.browsers import cdp_endpoint, playwright_server

pytestmark = pytest.mark.slow

FILM = os.urandom(7 << 19)
FORM = """<form method=post action=/file enctype=multipart/form-data>
    <label>Proof <input type=file name=proof></label><button>Send</button></form>"""


@pytest.fixture
def seen(monkeypatch):
    """The size of each request as the browser told of it."""
    sizes, body_of = [], interceptor._body_of
    monkeypatch.setattr(interceptor, "_body_of", lambda sent: sizes.append(len(str(sent))) or body_of(sent))
    monkeypatch.setattr(playwright_process, "_PRELOAD", "")  # It would hide what the browser has sent.
    monkeypatch.delenv("NODE_OPTIONS", raising=False)
    return sizes


# The page adds a header in a wrapper of its own, and writes down what each way of sending gave it.
SCRIPTED = """<label>Proof <input type=file id=proof></label><button onclick="sendAll(proof.files[0])">Send</button>
<script>
const own = fetch
window.fetch = (input, init) => own(input, init && {...init, headers: {...init.headers, "X-Key": "k"}})
const put = (path, body, more) => fetch(path, {method: "PUT", body, ...more})
const xhr = (path, body) => new Promise(done => {
  const r = new XMLHttpRequest
  r.open("PATCH", path), r.setRequestHeader("Content-Type", "application/offset")
  r.onload = () => done(r), r.send(body)
})
const form = (...part) => (data => (data.append("proof", ...part), data))(new FormData)
const sendAll = file => Promise.all([
  put("/file", file)
    .then(async r => [r.ok, r.status, r.headers.get("etag"), (await r.json()).id, r.url == origin + "/file"]),
  put("/moved", file).then(r => r.redirected),
  fetch(new Request("/request", {method: "POST", body: new Blob([file], {type: "a/b"})}).clone()).then(r => r.status),
  xhr("/slice", file.slice(0, file.size)).then(r => r.status),
  put("/renamed", form(new File([file], "proof.mov", {type: file.type}))).then(r => r.status),
  put("/part", file.slice(0, 9)).then(r => r.status),
  put("/given-up", file, {signal: AbortSignal.abort()}).catch(error => error.name),
]).then(all => document.body.innerHTML = `<h1>Thank you</h1> ${all.join(" ")}`)
</script>"""


async def test_a_file_that_a_script_sends_is_held_and_arrives_unseen(seen):
    with serving_site() as site:
        site.routes |= {
            "/": SCRIPTED,
            "/file": Reply('{"id": "f7"}', 201, {"ETag": "e1"}),
            "/moved": Reply("", 307, {"Location": "/here"}),
            "/request": Reply("", 204),
        }
        async with running_browser() as browser:
            visitor = Visitor(browser.session("one"), site)
            visitor.host.files["film.mov"] = FILM
            steps = ("goto", site.url), ("upload", "Proof", "film.mov"), ("click", "Send")

            async def refuse(_):
                raise GoferError("Refused.")

            visitor.host.on_approve = refuse
            await visitor.act(*steps)
            assert visitor.host.approvals and not site.writes
            visitor.host.on_approve = None
            await visitor.act(*steps)
            await visitor.do(("wait", "true,201,e1,f7,true true 204 200 200 200 AbortError"))
    sent = {each.path: each for each in site.writes}
    assert len(sent) == len(site.writes) and sent.pop("/part").body == FILM[:9]
    renamed = sent.pop("/renamed").body
    assert FILM in renamed and b'filename="proof.mov"' in renamed
    headers = {path: {name.lower(): value for name, value in each.headers.items()} for path, each in sent.items()}
    assert {path: headers[path]["content-type"] for path, each in sent.items() if each.body == FILM} == {
        **dict.fromkeys(["/file", "/moved", "/here"], "video/quicktime"),
        "/request": "a/b",
        "/slice": "application/offset",
    }
    assert headers["/file"]["x-key"] == "k"
    assert visitor.host.approvals[-1].files == ["film.mov"] and max(seen) < 10_000


@pytest.mark.parametrize("start", [nullcontext, playwright_server, cdp_endpoint])
async def test_it_arrives_under_its_name_unseen_and_its_copy_goes_with_the_browser(start, seen):
    with start() as remote, serving_site() as site:
        site.routes["/"] = FORM
        async with running_browser(remote and remote.url) as browser:
            visitor = Visitor(browser.session("one"), site)
            visitor.host.files["Łódź 1.mov"] = FILM
            await visitor.do(("goto", site.url), ("upload", "Proof", "Łódź 1.mov"), ("click", "Send"))
            [copy] = [Path(folder, "Łódź 1.mov") for folder in browser._supervisor.instance.uploads._placed]
            assert copy.exists()
        [sent] = site.writes
    assert FILM in sent.body and 'filename="Łódź 1.mov"'.encode() in sent.body
    assert max(seen) < 10_000 and not copy.exists()
