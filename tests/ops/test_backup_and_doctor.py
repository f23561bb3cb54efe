"""Backup, restore, the doctor and the service units."""

import plistlib
import shutil
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest

from gofer.agent.backup import restore
from gofer.errors import GoferError
from tests.support.dovecot import dovecot
from tests.support.model import Refusal
from tests.support.outside import ROOT, need
from tests.support.rig import rigged
from tests.support.server import command, serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with rigged(tmp_path_factory.mktemp("care")) as started:
        yield started


@pytest.fixture
def backup(tmp_path):
    return Path(shutil.copy(min(Path(__file__).with_name("homes").glob("*.zip")), tmp_path / "backup.zip"))


def verdicts(done):
    return {line[6:].partition(":")[0]: line[:4].strip() for line in done.stdout.splitlines()}


def test_a_backup_beside_a_busy_server_restores_whole_and_resumes_no_commit(rig, tmp_path):
    def chatter():
        while not enough.is_set():
            busy.run("more")

    secret = {"name": "shop", "site": rig.site.url, "value": "violet-Anchor-77"}
    rig.gofer.api.post("/api/secrets", json=secret).raise_for_status()
    waiting = rig.script(rig.order("valve"), "Done.")
    waiting.say("order a valve")
    approval = waiting.until("approval")
    busy, enough, writing = rig.gofer.thread(), threading.Event(), threading.Thread(target=chatter)
    busy.run("first")
    writing.start()
    file = Path(rig.gofer.command("backup", tmp_path).stdout.strip())
    enough.set()
    writing.join()
    waiting.decide(approval)
    assert waiting.finish()["filed"]
    assert file.stat().st_mode & 0o077 == 0
    assert "Nothing was restored" in rig.gofer.command("restore", file, "--replace").stderr
    assert "no folder" in rig.gofer.command("backup", f"{tmp_path}/missing/").stderr

    command(tmp_path / "new", "restore", file).check_returncode()
    with serving(tmp_path / "new", rig.model, allow_hosts=rig.site.url) as restored:
        assert restored.thread(waiting.id).until("turn_ended")["outcome"] == "interrupted"
        kept = restored.api.get(f"/api/threads/{busy.id}/events?before=30").json()
        assert kept[:5] == busy.events[:5]
        assert [each["name"] for each in restored.api.get("/api/secrets").json()] == ["shop"]
        assert not restored.api.get("/api/status").json()["turns"]
    assert len(rig.site.orders) == 1


def test_a_restore_sets_earlier_data_aside_and_only_when_told(backup, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    for name in ("gofer.db", "gofer.db-wal", "key"):
        (home / name).write_text(f"earlier {name}")
    with pytest.raises(GoferError, match="--replace"):
        restore(backup, home, replace=False)
    aside = restore(backup, home, replace=True)
    assert {path.read_text() for path in aside.iterdir()} == {"earlier gofer.db", "earlier gofer.db-wal", "earlier key"}
    assert "errand" in command(home, "threads").stdout


@pytest.mark.parametrize("fault", ["cut short", "no zip", "another zip", "bad database", "wrong key", "missing"])
def test_a_bad_backup_is_refused_and_changes_nothing(backup, tmp_path, fault):
    with zipfile.ZipFile(backup) as archive:
        database, key = archive.read("gofer.db"), archive.read("key")
    members = {
        "another zip": {"holiday.jpg": b""},
        "bad database": {"gofer.db": database[: len(database) // 2], "key": key},
        "wrong key": {"gofer.db": database, "key": b"A" * 43 + b"="},
    }
    if fault in members:
        with zipfile.ZipFile(backup, "w") as archive:
            for name, data in members[fault].items():
                archive.writestr(name, data)
    elif fault == "missing":
        backup.unlink()
    else:
        backup.write_bytes(backup.read_bytes()[:5000] if fault == "cut short" else database)
    (home := tmp_path / "home").mkdir()
    (home / "gofer.db").write_text("earlier")
    with pytest.raises(GoferError, match=r"backup\.zip"):
        restore(backup, home, replace=True)
    assert {path.name for path in home.iterdir()} <= {"gofer.db", "lock"}
    assert (home / "gofer.db").read_text() == "earlier"


def test_the_doctor_passes_what_works_and_names_the_remedy_for_what_does_not(rig):
    with dovecot() as mail:
        user = mail.user()
        rig.gofer.command("mail", "add", "home", user.url, stdin=user.password).check_returncode()
        well = rig.gofer.command("doctor")
        mail.set_password(user.name, "another-password")
        rig.model.background = lambda prompt: Refusal(401, {"message": "Incorrect API key"})
        ill = command(rig.gofer.home, "doctor", model=rig.model, browser="/no/such/browser")
    assert well.returncode == 0, well.stdout + well.stderr
    assert list(verdicts(well)) == ["data", "disk", "browser", "model", "mail", "embedder", "address"]
    assert [verdicts(well)[part] for part in ("data", "model", "mail")] == ["ok"] * 3
    assert "Only this machine can reach" in well.stdout
    assert ill.returncode == 1
    assert [part for part, verdict in verdicts(ill).items() if verdict == "FAIL"] == ["browser", "model", "mail"]
    assert all(remedy in ill.stdout for remedy in ("GOFER_BROWSER", "gofer setup", "gofer mail add"))


def test_the_doctor_finds_damaged_data_and_a_public_address_that_leads_elsewhere(rig, tmp_path):
    with serving(tmp_path / "home", public_url=rig.site.url, browser="/no/such/browser") as gofer:
        secret = {"name": "bank", "site": "https://bank.example", "value": "sixteen-herons"}
        gofer.api.post("/api/secrets", json=secret).raise_for_status()
        (tmp_path / "home/key").write_text("half a ke")
        done = gofer.command("doctor")
    assert verdicts(done)["data"] == verdicts(done)["address"] == "FAIL"
    assert "GOFER_PUBLIC_URL" in done.stdout
    assert "Traceback" not in done.stderr


def test_systemd_accepts_the_unit(tmp_path):
    need(shutil.which("systemd-analyze"), "systemd is not installed")
    (tmp_path / ".local/bin").mkdir(parents=True)
    (tmp_path / ".local/bin/gofer").symlink_to(sys.executable)
    verify = ["systemd-analyze", "--user", "--man=no", "verify", ROOT / "deploy/gofer.service"]
    places = {"HOME": tmp_path, "XDG_RUNTIME_DIR": tmp_path}
    done = subprocess.run(verify, env=places, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "gofer.service" not in done.stderr


def test_the_launch_agent_starts_the_server_and_keeps_its_output(tmp_path):
    agent = plistlib.loads((ROOT / "deploy/gofer.plist").read_bytes())
    for folder in (".local/bin", "Library/Logs"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / ".local/bin/gofer").symlink_to(shutil.which("echo"))
    subprocess.run(agent["ProgramArguments"], env={"HOME": tmp_path}, check=True)
    assert (tmp_path / "Library/Logs/gofer.log").read_text() == "serve\n"
    assert agent["KeepAlive"]
