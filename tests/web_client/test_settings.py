"""Daily use needs no terminal: model, mail, secrets and devices."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.dovecot import dovecot
from tests.support.model import Refusal, ScriptedModel, act, in_order
from tests.support.server import serving, wait_for
from tests.web_client.phone import unique

pytestmark = pytest.mark.slow


def test_a_model_is_tried_before_it_is_saved_and_its_key_goes_nowhere_else(new_phone, tmp_path):
    def needs_key(prompt):
        return "From the first." if first.keys[-1] == "Bearer right" else Refusal(401, {"message": "Incorrect API key"})

    with (
        ScriptedModel(needs_key) as first,
        ScriptedModel(in_order("From the second.")) as second,
        serving(tmp_path / "home") as gofer,
    ):
        phone = new_phone(server=gofer).pair()
        field = phone.page.get_by_label
        phone.link("Choose a model").tap()
        field("Provider").first.select_option("An OpenAI-compatible server")
        field("Server address").fill(first.url)
        field("Model name").fill("llama3:8b")
        field("API key").fill("wrong")
        phone.button("Try and save").tap()
        expect(phone.page.get_by_role("alert")).to_contain_text("key")
        assert gofer.api.get("/api/me").json()["model"] is None

        field("API key").fill("right")
        phone.button("Try and save").tap()
        expect(field("API key")).to_have_attribute("placeholder", "Stored. Leave empty to keep it")
        assert "right" not in gofer.api.get("/api/settings").text
        field("Rounds").fill("7")
        phone.button("Save limits").tap()
        wait_for(lambda: gofer.api.get("/api/settings").json()["max_rounds"] == 7)
        phone.button("Back").tap()
        phone.say("hello")
        phone.sees("From the first.")

        gofer.api.put("/api/settings/models", json={"model_url": second.url}).raise_for_status()
        assert second.keys and "Bearer right" not in second.keys


def test_a_setting_that_a_variable_fixes_is_said_to_be_fixed(phone, gofer):
    phone.go("model")
    phone.sees("changed only there: GOFER_MODEL, GOFER_MODEL_URL")
    expect(phone.page.get_by_label("Model name")).to_be_disabled()
    assert "GOFER_MODEL is set" in gofer.api.put("/api/settings/models", json={"model": "other"}).json()["error"]
    assert gofer.api.put("/api/settings/limits", json={"allow_hosts": "x"}).status_code == 422


def test_a_secret_added_on_the_phone_works_at_once_and_is_never_shown(phone, gofer, replies, site, model):
    name, value = unique("webmail"), unique("päss word ")
    phone.go("secrets")
    phone.button("Add a secret").tap()
    phone.page.get_by_label("Site").fill(f"{site.url}/login")
    phone.page.get_by_role("textbox", name="Name").fill("not a name")
    phone.page.get_by_label("Password or key").fill(value)
    phone.in_sheet("Store").tap()
    expect(phone.page.get_by_role("alert")).to_contain_text("A secret's name is")
    phone.page.get_by_role("textbox", name="Name").fill(name)
    phone.in_sheet("Store").tap()
    phone.sees(name)

    steps = [("goto", f"{site.url}/login"), ("fill", "Password", f"{{{{secret:{name}}}}}"), ("click", "Sign in")]
    replies(act(*steps), "In.")
    gofer.thread().run(f"sign in at {site.url}")
    assert site.posts == [{"password": value}]
    assert value not in gofer.api.get("/api/secrets").text + "".join(model.prompts)

    phone.button(f"Delete {name}").tap()
    phone.in_sheet("Delete").tap()
    expect(phone.page.get_by_text(name)).to_have_count(0)
    assert name not in gofer.api.get("/api/secrets").text


def test_a_mailbox_is_added_checked_and_removed(phone, gofer):
    with dovecot() as server:
        user = server.user()
        phone.go("mail")
        phone.button("Add a mailbox").tap()
        address = phone.page.get_by_label("Address or user name")
        address.fill("ana@outlook.com")
        expect(phone.page.get_by_label("Client ID")).to_be_visible()
        address.fill("ana@gmail.com")
        expect(phone.page.get_by_role("dialog")).to_contain_text("app password")

        address.fill(user.name)
        phone.page.get_by_label("Provider").select_option("Another IMAP server")
        phone.page.get_by_role("textbox", name="Server").fill(f"imap://127.0.0.1:{server.port}")
        phone.page.get_by_label("Password").fill(user.password)
        phone.in_sheet("Sign in").tap()
        phone.button(user.name).tap()
        phone.button("Check the sign-in").tap()
        phone.is_told("Signed in without trouble")
        phone.button(user.name).tap()
        phone.button("Remove").tap()
        phone.in_sheet("Remove").tap()
        phone.sees("No mailboxes yet")
    assert gofer.api.get("/api/mailboxes").json() == []


def test_one_phone_pairs_another_and_revoking_it_signs_it_out_at_once(phone, new_phone):
    phone.go("devices")
    phone.button("Pair another device").tap()
    code = phone.page.locator("p.code").inner_text()
    wait_for(lambda: phone.page.get_by_alt_text("QR code").evaluate("image => image.naturalWidth"))

    lost = new_phone(user_agent="Mozilla/5.0 (iPad) Safari/605")
    lost.go("")
    lost.page.get_by_label("Pairing code").fill(code)
    lost.button("Pair").tap()
    lost.say(secret := unique("private"))
    lost.sees("Hello.")

    phone.button("Close").tap()
    phone.page.locator(".row", has_text="iPad").get_by_role("button", name="Revoke").tap()
    phone.in_sheet("Revoke").tap()
    lost.sees("Pair this phone")
    expect(lost.page.get_by_text(secret)).to_have_count(0)
    assert lost.request("GET", "/api/threads")[0] == 401


def test_a_used_pairing_link_says_so_and_offers_the_code(new_phone, gofer):
    phone = new_phone()
    phone.page.goto(f"{phone.origin}/pair/used-up")
    phone.sees("used or has expired")
    phone.page.get_by_label("Pairing code").fill(gofer.api.post("/api/invitations").json()["code"])
    phone.button("Pair").tap()
    expect(phone.button("Send")).to_be_visible()
    assert "/pair/" not in phone.page.url


def test_the_app_can_be_installed(new_phone, gofer):
    phone = new_phone(origin=f"http://localhost:{gofer.port}").pair()
    assert phone.page.context.new_cdp_session(phone.page).send("Page.getAppManifest")["errors"] == []
    manifest = gofer.api.get("/manifest.webmanifest").json()
    assert manifest["display"] == "standalone"
    sizes = {
        icon["sizes"]: Image.open(io.BytesIO(gofer.api.get(icon["src"]).content)).size for icon in manifest["icons"]
    }
    assert sizes == {"192x192": (192, 192), "512x512": (512, 512)}
