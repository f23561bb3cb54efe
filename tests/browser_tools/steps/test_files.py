# The pages are written inline.
# ruff: noqa: E501
import base64

import pytest

from tests.support.browser import Reply

PDF = b"%PDF-1.4 ticket 125"
INLINE = Reply(PDF, headers={"Content-Type": "application/pdf"})
BLOB = "window.URL.createObjectURL(new Blob(['%PDF-1.4 ticket 125'], {type: 'application/pdf'}))"


def attachment(name, data=PDF):
    return Reply(
        data, headers={"Content-Type": "application/pdf", "Content-Disposition": f'attachment; filename="{name}"'}
    )


DOWNLOADS = {
    "an attachment": "<a href=/get>ticket.pdf</a>",
    "an attachment in a new tab": "<a href=/get target=_blank>ticket.pdf</a>",
    "an inline PDF": "<a href=/files/ticket.pdf>ticket.pdf</a>",
    "an inline PDF in a new tab": "<a href=/files/ticket.pdf target=_blank>ticket.pdf</a>",
    "a viewer in a popup": "<button onclick=\"window.open('/viewer')\">ticket.pdf</button>",
    "a link that a script previews": "<a href=/files/ticket.pdf onclick='return false'>ticket.pdf</a>",
    "a script's link to a page": "<a href=/drawn onclick=\"location = '/get'; return false\">ticket.pdf</a>",
    "a viewer with a button": "<a href=/drawn target=_blank>ticket.pdf</a>",
    "a viewer in the page": "<button onclick=\"this.insertAdjacentHTML('afterend', '<embed src=/files/ticket.pdf>')\">ticket.pdf</button>",
    "a blob": f'<a download=ticket.pdf href=# onclick="href = {BLOB}">ticket.pdf</a>',
    "a blob in a new tab": f'<button onclick="window.open({BLOB})">ticket.pdf</button>',
    "a data address": f"<a download=ticket.pdf href='data:application/pdf;base64,{base64.b64encode(PDF).decode()}'>ticket.pdf</a>",
    "an answer to a POST": "<form method=post action=/once/ticket.pdf target=_blank><button>Download ticket.pdf</button></form>",
    "a file behind a cookie": "<script>document.cookie = 'key=1'</script><a href=/locked/ticket.pdf target=_blank>ticket.pdf</a>",
    "a file that is made slowly": "<button onclick=\"setTimeout(() => location = '/get', 1500)\">ticket.pdf</button>",
}


@pytest.mark.parametrize("kind", DOWNLOADS)
async def test_a_download_is_held_under_its_name_and_the_page_stays(visitor, site, kind):
    site.routes |= {
        "/get": attachment("ticket.pdf"),
        "/files/ticket.pdf": INLINE,
        "/viewer": "<h1>Viewer</h1><iframe src=/files/ticket.pdf></iframe>",
        "/drawn": "<canvas></canvas><a href=/get title=Download>⬇</a>",
        "/once/ticket.pdf": lambda request: INLINE if request.method == "POST" else Reply("", 405),
        "/locked/ticket.pdf": lambda request: (
            INLINE if "key=1" in request.headers.get("Cookie", "") else Reply("", 403)
        ),
    }
    await visitor.open(f"<h1>Booking</h1>{DOWNLOADS[kind]}")
    result = await visitor.do(("download", "ticket.pdf"))
    assert visitor.host.files == {"ticket.pdf": PDF}
    assert "ticket 125" in visitor.host.outcomes[-1].text
    assert "# Booking" in result.page.text
    assert len(visitor.session.pages) == 1
    assert visitor.host.approvals == []


async def test_a_click_or_a_goto_that_gives_a_file_holds_it_too(visitor, site):
    site.routes |= {"/a": attachment("same.pdf", b"one"), "/b": attachment("same.pdf", b"two"), "/open.pdf": INLINE}
    await visitor.open("<a href=/a>First</a>")
    result = await visitor.do(
        ("click", "First"), ("goto", f"{site.url}/b"), ("goto", f"{site.url}/open.pdf"), ("download",)
    )
    assert list(visitor.host.files.values()) == [b"one", b"two", PDF]
    assert result.report.startswith("New file:")
    assert "ticket 125" in visitor.host.outcomes[-1].text


async def test_a_name_that_climbs_out_of_its_folder_does_not(visitor, site):
    site.routes["/get"] = attachment("../../x.pdf")
    await visitor.open("<a href=/get>Get</a>")
    await visitor.do(("download", "Get"))
    assert ["/" in name for name in visitor.host.files] == [False]


async def test_a_link_that_gives_no_file_says_so(visitor):
    await visitor.open("<a href=/missing>Invoice</a>")
    assert "gave no file. The site answered with HTTP 404" in await visitor.fails(("download", "Invoice"))


TAKE = "<script>const take = async ([file]) => document.body.append(`${file.name} ${file.type} ${await file.text()}`)</script>"
UPLOADS = {
    "a plain field": ("<label>Proof <input type=file onchange=take(files)></label>", "Proof"),
    "the only field": ("<div hidden><form><p><input type=file onchange=take(files)></form></div>", None),
    "a hidden field with a label": (
        "<input type=file id=f hidden onchange=take(files)><p><label for=f>Proof</label>",
        "Proof",
    ),
    "a hidden field far from its button": (
        "<input type=file hidden><input type=file id=f hidden onchange=take(files)><p><button onclick=f.click()>Proof</button>",
        "Proof",
    ),
    "a field that is never attached": (
        """<button onclick="const f = document.createElement('input'); f.type = 'file';
        f.onchange = () => take(f.files); f.click()">Attach</button>""",
        None,
    ),
    "a hidden field that is heard only after its button": (
        """<input type=file id=f aria-label=Proof style=opacity:0;position:absolute;width:1px>
        <button onclick="f.value = ''; f.onchange = () => take(f.files); f.click()">Datei wählen</button>""",
        "Proof",
    ),
    "a drop zone": (
        """<div ondragover=event.preventDefault() ondrop="event.preventDefault(); take(event.dataTransfer.files)">
        Drop your proof here</div>""",
        "Drop your proof",
    ),
}


@pytest.mark.parametrize("kind", UPLOADS)
async def test_a_held_file_goes_into(visitor, kind):
    html, target = UPLOADS[kind]
    visitor.host.files["ticket.pdf"] = PDF
    await visitor.open(TAKE + html)
    result = await visitor.do(("upload", target, "ticket.pdf"))
    assert "ticket.pdf application/pdf %PDF-1.4 ticket 125" in result.page.text
    assert visitor.host.approvals == []


async def test_an_upload_by_script_finishes_before_the_form_is_sent(visitor, site):
    site.routes["/store"] = lambda request: Reply(str(len(request.body)), delay=3.5)
    visitor.host.files["big.bin"] = bytes(range(256)) * 10_000
    await visitor.open("""<form method=post action=/file><input type=hidden name=size id=stored><input type=file
        onchange="fetch('/store', {method: 'POST', body: files[0]}).then((r) => r.text()).then((n) => stored.value = n)">
        <button>Send</button></form>""")
    await visitor.do(("upload", "big.bin"), ("click", "Send"))
    assert site.writes[0].body == visitor.host.files["big.bin"]
    assert site.writes[1].values == {"size": "2560000"}
    assert [commit.files for commit in visitor.host.approvals] == [["big.bin"]]


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("<input type=file accept='image/*,.doc'>", "takes only"),
        ("<input type=file onchange=\"value = ''; out.textContent = 'The file is too large'\"><p id=out>", "too large"),
        ("<input type=file onchange=\"alert('Max 1 kB'); value = ''\">", "Max 1 kB"),
        ("<input type=file onchange=\"fetch('/full', {method: 'POST', body: files[0]})\">", "HTTP 413"),
        ("<input type=file><input type=file>", "2 places for files"),
        ("<input type=file hidden><button onclick=remove()>Pay</button>", "no sign of taking"),
        ("<body ondrop=event.preventDefault()><p>Drop it here", "no sign of taking"),
    ],
)
async def test_a_file_that_the_page_refuses_fails_the_step(visitor, site, field, words):
    site.routes["/full"] = Reply("", 413)
    visitor.host.files["ticket.pdf"] = PDF
    await visitor.open(field)
    assert words in await visitor.fails(("upload", "ticket.pdf"))


@pytest.mark.parametrize("way", ["page", "frame", "form", "script"])
async def test_a_file_for_a_host_that_the_user_did_not_name_is_a_commit(visitor, site, way):
    sender = f"fetch('{site.elsewhere}/take', {{method: 'POST', mode: 'no-cors', body: files[0]}})"
    field = f'<input type=file onchange="{sender}">'
    site.routes["/field"] = field
    site.routes["/"] = {
        "frame": f"<iframe src={site.elsewhere}/field></iframe>",
        "form": f"<form action={site.elsewhere}/take method=post><input type=file onchange=form.submit()></form>",
    }.get(way, field)
    visitor.host.files["passport.pdf"] = PDF
    visitor.host.refuse()
    await visitor.fails(("goto", site.elsewhere if way == "page" else site.url), ("upload", "passport.pdf"))
    [commit] = visitor.host.approvals
    assert commit.url.startswith(site.elsewhere)
    assert commit.files == ["passport.pdf"]
    assert site.writes == []


async def test_the_approval_lists_a_file_that_a_form_still_carries_after_it_came_back(visitor, site):
    site.routes["/file"] = (
        "<p class=error>Too late</p><form method=post action=/again>Attached: ticket.pdf <button>Send</button></form>"
    )
    visitor.host.files["ticket.pdf"] = PDF
    await visitor.open("<form method=post action=/file><input type=file name=proof><button>Send</button></form>")
    await visitor.fails(("upload", "ticket.pdf"), ("click", "Send"))
    await visitor.do(("click", "Send"))
    assert [commit.files for commit in visitor.host.approvals] == [["ticket.pdf"]] * 2


async def test_the_approval_does_not_list_a_file_that_the_page_refused(visitor):
    visitor.host.files["scan.pdf"] = PDF
    await visitor.open("""<form method=post><p id=out></p><button>Send</button>
        <input type=file onchange="out.textContent = files[0].name + ' is too large'; value = ''"></form>""")
    await visitor.fails(("upload", "scan.pdf"))
    await visitor.do(("click", "Send"))
    assert [commit.files for commit in visitor.host.approvals] == [[]]
