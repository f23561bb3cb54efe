"""Files up and down."""

import io
import socket
from http.client import HTTPResponse
from urllib.parse import quote

import pytest
from PIL import Image
from playwright.sync_api import Route, expect

from tests.support.gate import Gate
from tests.support.model import act, call
from tests.support.server import wait_for
from tests.web_client.phone import unique

SCRIPT = b"<script>alert(document.cookie)</script>"


def photo():
    data = io.BytesIO()
    Image.new("RGB", (40, 30), "teal").save(data, "JPEG")
    return data.getvalue()


def attach(gofer, thread, name, content):
    return gofer.api.post(f"/api/threads/{thread}/files", params={"name": name}, content=content)


def test_an_attached_file_reaches_the_model_and_can_be_opened_and_saved(phone, replies, model):
    name = "탑승권 #1 50%.jpg"
    with phone.page.expect_file_chooser() as chooser:
        phone.button("Attach").tap()
    chooser.value.set_files(
        [
            {"name": name, "mimeType": "image/jpeg", "buffer": photo()},
            {"name": "note.txt", "mimeType": "text/plain", "buffer": b"member LK42"},
        ]
    )
    expect(phone.link("Save")).to_have_count(2)
    replies(call("read_file", name="note.txt"), "Read.")
    phone.say("use these")
    phone.sees("Read note.txt")
    assert name in model.asked(1) and "member LK42" in model.asked(2)

    with phone.page.expect_download() as download:
        phone.link(f"Save {name}").tap()
    assert download.value.path().read_bytes() == photo()
    with phone.page.context.expect_page() as opened:
        phone.log.get_by_text(name).tap()
    expect(opened.value.locator("img")).to_have_js_property("naturalWidth", 40)


def attach_slowly(phone, name):
    """Gives the upload's request, which goes no further until the test says so."""
    held = []
    phone.page.route("**/files?name=*", lambda route: held.append(route))
    phone.page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": photo()})
    wait_for(lambda: phone.page.title() and held)  # Asking lets Playwright deliver its events.
    return held[0]


def test_a_message_waits_for_its_attachment_even_when_the_user_leaves_the_thread(phone, model):
    upload, thread = attach_slowly(phone, "receipt.jpg"), phone.thread
    phone.say("file this receipt")
    phone.say("under travel")
    phone.sees("Waiting for receipt.jpg")
    phone.go(f"t/{unique('other')}")
    phone.sees("What can I take off your hands?")
    phone.say("hello")
    phone.sees("Hello.")
    assert phone.events("said", thread) == []
    upload.continue_()
    wait_for(lambda: len(phone.events("said", thread)) == 2)
    [file], said = phone.events("file", thread), phone.events("said", thread)
    assert [each["text"] for each in said] == ["file this receipt", "under travel"] and file["seq"] < said[0]["seq"]


@pytest.mark.slow
def test_a_message_whose_attachment_never_arrives_is_kept_for_editing(phone):
    for lose in (Route.abort, lambda _: phone.button("Cancel").tap(), lambda _: phone.page.reload()):
        upload = attach_slowly(phone, "receipt.jpg")
        phone.say("file this receipt")
        phone.sees("Waiting for receipt.jpg")
        lose(upload)
        phone.sees("Not sent: receipt.jpg was not attached")
        phone.button("Edit").tap()
        expect(phone.box).to_have_value("file this receipt")
    phone.say("never mind")
    phone.sees("Hello.")
    assert [said["text"] for said in phone.events("said")] == ["never mind"]


@pytest.mark.slow
def test_stop_waits_for_no_upload_and_keeps_back_the_message_that_does(phone, replies):
    replies(working := Gate("too late"))
    phone.say("work")
    working.reached()
    upload = attach_slowly(phone, "receipt.jpg")
    phone.say("file this receipt")
    phone.button("Stop").tap()
    phone.sees("Stopped (conversation context kept)")
    working.open()
    upload.continue_()
    expect(phone.link("Save receipt.jpg")).to_be_visible()
    phone.sees("Not sent: you pressed Stop")
    assert len(phone.events("said")) == 1


def test_no_held_file_can_run_as_a_page_or_a_script_of_gofer(phone, gofer):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>'
    for name, content in {"a.html": SCRIPT, "a.svg": svg, "a.pdf": SCRIPT, "a.png": svg, "a.js": b"alert(1)"}.items():
        attach(gofer, phone.thread, name, content)
        headers = gofer.api.get(f"/api/threads/{phone.thread}/files/{name}").headers
        assert headers["content-type"] == "application/octet-stream"
        assert (
            headers["content-disposition"].startswith("attachment") and "sandbox" in headers["content-security-policy"]
        )
    load = """src => new Promise(end => document.head.append(Object.assign(
        document.createElement("script"), {src, onload: () => end("ran"), onerror: () => end("refused")})))"""
    assert phone.page.evaluate(load, f"/api/threads/{phone.thread}/files/a.js") == "refused"

    attach(gofer, phone.thread, "a.txt", SCRIPT)
    phone.page.goto(f"{phone.origin}/api/threads/{phone.thread}/files/a.txt")
    expect(phone.page.locator("body")).to_have_text(SCRIPT.decode())
    assert phone.page.evaluate("origin") == "null"


@pytest.mark.parametrize(("given", "held"), [("../../key", "key"), ('a"\r\nX-Evil: 1.txt', 'a" X-Evil: 1.txt')])
def test_a_name_stays_a_name(gofer, given, held):
    thread = unique("files")
    assert attach(gofer, thread, given, b"x").json()["name"] == held
    response = gofer.api.get(f"/api/threads/{thread}/files/{quote(held)}")
    assert response.content == b"x" and "x-evil" not in response.headers
    assert response.headers["content-disposition"].count('"') == 2


def test_a_file_over_the_limit_is_refused_before_it_is_sent(gofer):
    head = f"POST /api/threads/big/files?name=film.mov HTTP/1.1\r\nHost: gofer\r\nContent-Length: {101 * 2**20}\r\n"
    with socket.create_connection(("127.0.0.1", gofer.port)) as connection:
        connection.sendall(f"{head}Authorization: Bearer {gofer.token}\r\n\r\n".encode())
        response = HTTPResponse(connection)
        response.begin()
        assert b"limit of 100 MB" in response.read()


def test_an_upload_that_is_cut_off_holds_nothing(gofer):
    head = "POST /api/threads/cut/files?name=half.pdf HTTP/1.1\r\nHost: gofer\r\nContent-Length: 1000\r\n"
    with socket.create_connection(("127.0.0.1", gofer.port)) as connection:
        connection.sendall(f"{head}Authorization: Bearer {gofer.token}\r\n\r\n%PDF-".encode())
        connection.shutdown(socket.SHUT_WR)
        connection.recv(1)
    assert [file["name"] for file in gofer.api.get("/api/threads/cut/files").json()] == []
    assert "ClientDisconnect" not in gofer.output


def test_an_empty_file_is_refused_with_the_reason(phone):
    phone.page.locator("input[type=file]").set_input_files({"name": "scan.pdf", "mimeType": "", "buffer": b""})
    phone.is_told("scan.pdf is empty")
    expect(phone.page.get_by_role("progressbar")).to_have_count(0)


def test_only_pictures_of_that_thread_are_served_as_pictures(gofer, replies, site):
    replies(act(("goto", f"{site.url}/claim"), ("fill", "Member", "LK1"), ("click", "Send claim")), "No.")
    thread = gofer.thread()
    thread.run(f"claim at {site.url}", approve=False)
    picture, prompt = thread.all("approval")[0]["picture"], thread.all("model_call")[0]["prompt"][0]
    assert gofer.api.get(f"/api/threads/{thread.id}/pictures/{picture}").headers["content-type"].startswith("image/")
    assert gofer.api.get(f"/api/threads/other/pictures/{picture}").status_code == 404
    assert gofer.api.get(f"/api/threads/{thread.id}/pictures/{prompt}").status_code == 404
    assert gofer.api.get(f"/api/threads/{thread.id}/files/none.pdf").status_code == 404


def test_a_kept_document_is_found_by_its_content_and_can_be_sealed(phone, gofer):
    attach(gofer, thread := unique("kept"), "policy.txt", f"Policy number {(word := unique('zebra'))}".encode())
    phone.go("documents")
    phone.page.get_by_role("searchbox").fill(word)
    phone.button(word).tap()
    with phone.page.expect_response("**/api/documents/*"):
        phone.page.get_by_label("Sealed").check()
    assert gofer.api.get("/api/documents", params={"q": word}).json()[0]["sealed"]
    phone.link("Where it came from").tap()
    expect(phone.page.locator(".event[open]")).to_contain_text("policy.txt")
    assert phone.thread == thread
