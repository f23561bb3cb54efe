"""Ordinary jobs in real Redmine and Roundcube, as step lists by name, checked in the applications' own data."""

import imaplib
import sqlite3
from contextlib import closing
from email import message_from_bytes
from email.message import EmailMessage

import httpx2
import pytest

from gofer.browser_tools.host import Finding, Stakes
from tests.support.browser import RecordingHost, Visitor
from tests.support.realapps import real_apps

BOX = "bob@example.test"
CLAIM = {"1": "1250000000001", "2": "XA1", "3": "2026-05-01", "4": "Economy", "5": "ABCDEF"}


@pytest.fixture(scope="module")
def apps():
    with real_apps() as running:
        yield running


@pytest.fixture(scope="module")
def api(apps):
    headers = {"X-Redmine-API-Key": apps.redmine["api_key"]}
    with httpx2.Client(base_url=apps.redmine["url"], headers=headers, timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
async def signed_in(apps, browser):
    visitor, admin = Visitor(browser.session("jobs"), None), apps.redmine["admin"]
    await visitor.do(
        ("goto", apps.redmine["url"]),
        ("fill", "Login", admin["login"]),
        ("fill", "Password", admin["password"]),
        ("click", "Login"),
        ("goto", apps.roundcube["url"]),
        ("fill", "Username", BOX),
        ("fill", "Password", apps.roundcube["users"][BOX]),
        ("press", "Enter"),
    )
    assert visitor.host.approvals == []
    return visitor


def stakes(commit):
    reads = commit.action.startswith(("fill", "upload")) or commit.request.startswith("GET")
    return Stakes("none" if reads else "change", asked=True)


@pytest.fixture
def job(signed_in):
    """Runs steps from an address, and checks how many commits they made, each of them confirmed."""

    async def run(url, *steps, commits):
        host = signed_in.host = RecordingHost()
        host.files["note.txt"], host.users_words = b"Gate B12", "ada@example.test noor@example.test"
        host.judge, host.reader = stakes, lambda lines: Finding("done", lines[0])
        result = await signed_in.do(("goto", url), *steps)
        assert [reply.confirmed for reply in host.receipts] == [True] * commits, (host.approvals, result.report)
        return result.page.text

    return run


@pytest.fixture
def project(apps):
    return f"{apps.redmine['url']}projects/{apps.redmine['project']}"


def new_issue(api, subject):
    issue = {"project_id": "mileage-claims", "subject": subject, "custom_field_values": CLAIM}
    return api.post("issues.json", json={"issue": issue}).raise_for_status().json()["issue"]["id"]


def issue(api, number):
    return api.get(f"issues/{number}.json", params={"include": "journals"}).json()["issue"]


def new_mail(apps, subject):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Date"] = "desk@example.test", subject, "Mon, 01 Jun 2026 10:00:00 +0000"
    mail.set_content("Hello.")
    apps.deliver(BOX, mail)


def mails(apps, folder, *criteria):
    with imaplib.IMAP4(apps.imap["host"], apps.imap["port"]) as imap:
        imap.login(BOX, apps.imap["users"][BOX])
        imap.select(folder, readonly=True)
        numbers = imap.search(None, "UNDELETED", *criteria)[1][0].split()
        return [message_from_bytes(imap.fetch(number, "RFC822")[1][0][1]) for number in numbers]


def stored(apps, query):
    with closing(sqlite3.connect(f"file:{apps.folder}/roundcube/roundcube.sqlite3?mode=ro", uri=True)) as database:
        return database.execute(query).fetchall()


async def test_an_issue_is_edited(job, api, project):
    number = new_issue(api, "Lost miles to Oslo")
    steps = [
        ("click", "Lost miles to Oslo"),
        ("click", "Edit"),
        ("fill", "Cabin", "First"),
        ("fill", "Notes", "Upgraded."),
    ]
    await job(f"{project}/issues", *steps, ("click", "Submit"), commits=1)
    edited = issue(api, number)
    assert edited["custom_fields"][3]["value"] == "First"
    assert [journal["notes"] for journal in edited["journals"]] == ["Upgraded."]


async def test_issues_are_filtered_and_the_filter_is_saved(job, api, project):
    for subject in ("Bag to Lima", "Seat to Quito"):
        new_issue(api, subject)
    narrow = [("fill", "Add filter", "Subject"), ("fill", "values_subject", "Lima"), ("click", "Apply")]
    keep = [("click", "Save custom query"), ("fill", "Name", "Peru"), ("click", "Save")]
    page = await job(f"{project}/issues", *narrow, *keep, commits=1)
    [query] = [each for each in api.get("queries.json").json()["queries"] if each["name"] == "Peru"]
    found = api.get("projects/mileage-claims/issues.json", params={"query_id": query["id"]}).json()["issues"]
    assert [each["subject"] for each in found] == ["Bag to Lima"]
    assert "Quito" not in page


async def test_two_issues_are_changed_at_once(job, api, project):
    numbers = [new_issue(api, subject) for subject in ("Bulk one", "Bulk two", "Bulk three")]
    choose = [("click", "ids in Bulk one"), ("click", "ids in Bulk two"), ("click", "Actions in Bulk two")]
    await job(f"{project}/issues?set_filter=1", *choose, ("click", "Urgent"), commits=1)
    assert [issue(api, number)["priority"]["name"] for number in numbers] == ["Urgent", "Urgent", "Normal"]


async def test_the_wiki_is_turned_on_and_gets_a_page(job, api, project):
    enable = [("click", "Settings"), ("fill", "Wiki", "true"), ("click", "Save")]
    write = [
        ("goto", f"{project}/wiki"),
        ("fill", "content_text", "h1. Rules\n\nClaim within a year."),
        ("click", "Save"),
    ]
    await job(project, *enable, *write, commits=2)
    assert "Claim within a year." in api.get("projects/mileage-claims/wiki/Wiki.json").json()["wiki_page"]["text"]


async def test_an_issue_is_deleted(job, api, apps):
    number = new_issue(api, "Filed twice")
    await job(f"{apps.redmine['url']}issues/{number}", ("click", "Delete issue"), ("dialog", "accept"), commits=1)
    assert api.get(f"issues/{number}.json").status_code == 404


async def test_a_contact_is_added(job, apps):
    fills = [("fill", "First Name", "Noor"), ("fill", "Last Name", "Haddad"), ("fill", "Email", "noor@example.test")]
    await job(apps.roundcube["url"], ("click", "Contacts"), ("click", "Create"), *fills, ("click", "Save"), commits=1)
    assert stored(apps, "SELECT firstname, surname, email FROM contacts") == [("Noor", "Haddad", "noor@example.test")]


async def test_a_mail_is_moved_to_a_new_folder(job, apps):
    new_mail(apps, "Hotel booking")
    make = [
        ("click", "Settings"),
        ("click", "Folders"),
        ("click", "Create"),
        ("fill", "Folder name", "Trips"),
        ("click", "Save"),
    ]
    move = [("click", "Mail"), ("drag", "Hotel booking", "Trips")]
    await job(apps.roundcube["url"], *make, *move, commits=2)
    assert [mail["Subject"] for mail in mails(apps, "Trips")] == ["Hotel booking"]


async def test_a_setting_is_changed(job, apps):
    steps = [
        ("click", "Settings"),
        ("click", "User Interface"),
        ("fill", "Time zone", "Europe/Oslo"),
        ("click", "Save"),
    ]
    await job(apps.roundcube["url"], *steps, commits=1)
    assert "Europe/Oslo" in stored(apps, f"SELECT preferences FROM users WHERE username = '{BOX}'")[0][0]


async def test_a_mail_is_found_and_flagged(job, apps):
    for subject in ("Visa deadline", "Garden news"):
        new_mail(apps, subject)
    steps = [("fill", "Search terms", "visa"), ("press", "Enter"), ("click", "Visa deadline"), ("click", "As flagged")]
    await job(apps.roundcube["url"], *steps, commits=1)
    assert [mail["Subject"] for mail in mails(apps, "INBOX", "FLAGGED")] == ["Visa deadline"]


async def test_a_draft_is_saved_with_a_file(job, apps):
    write = [
        ("click", "Compose"),
        ("fill", "To", "ada@example.test"),
        ("fill", "Subject", "Gate"),
        ("fill", "Message Body", "See file."),
    ]
    await job(apps.roundcube["url"], *write, ("upload", "Attach a file", "note.txt"), ("click", "Save"), commits=1)
    [draft] = mails(apps, "Drafts")
    assert (draft["To"], draft["Subject"]) == ("ada@example.test", "Gate")
    assert [part.get_payload(decode=True) for part in draft.walk() if part.get_filename()] == [b"Gate B12"]
