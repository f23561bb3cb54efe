import json
import resource
import socket
import subprocess
import tomllib

import psutil
import pytest

from tests.support.counter import Counter
from tests.support.model import Refusal, ScriptedModel
from tests.support.server import GOFER, command, environment, serving


def assert_one_sentence(ran, *words):
    assert ran.returncode == 1
    assert len(ran.stderr.splitlines()) == 1, ran.stderr
    assert all(word in ran.stderr for word in words), ran.stderr


def test_a_port_in_use_is_named_with_the_remedy(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_one_sentence(command(tmp_path, "serve", "--host", "127.0.0.1", "--port", port), str(port), "--port")


def test_with_no_browser_a_turn_fails_with_the_remedy(tmp_path):
    with Counter() as site:
        ran = command(tmp_path, "run", f"go to {site.url}/form", browser=tmp_path / "none")
    assert ran.returncode == 1
    assert "GOFER_BROWSER" in ran.stdout
    assert "Traceback" not in ran.stderr


def test_commands_that_need_a_server_say_so(tmp_path):
    assert_one_sentence(command(tmp_path, "pair"), "gofer serve")


def test_snapshot_prints_the_page_and_nothing_else(tmp_path):
    with Counter() as site:
        ran = command(tmp_path, "snapshot", f"{site.url}/form")
    assert (ran.returncode, ran.stderr) == (0, "")
    assert all(name in ran.stdout for name in ("Order a part", "Note", "Place order"))
    assert command(tmp_path, "snapshot", f"{site.url}/form").returncode == 1


@pytest.mark.slow
def test_two_runs_at_once_share_a_home_with_no_server(tmp_path):
    runs = [
        subprocess.Popen([*GOFER, "run", f"add {item} to shopping list"], env=environment(tmp_path, quiet_s=1))
        for item in ("oats", "figs")
    ]
    assert [run.wait(120) for run in runs] == [0, 0]
    shown = command(tmp_path, "run", "show shopping list").stdout
    assert "oats" in shown
    assert "figs" in shown


@pytest.mark.slow
def test_setup_pins_a_model_only_once_it_has_answered(tmp_path):
    with ScriptedModel(lambda _: Refusal(401, {"message": "bad key"})) as model:
        assert_one_sentence(command(tmp_path, "setup", stdin=f"small:8b\n{model.url}\nwrong\n"), "refused the API key")
        assert not (tmp_path / "config.toml").exists()

        model.script = lambda _: "Hello from the pin."
        assert command(tmp_path, "setup", stdin=f"small:8b\n{model.url}\nright\n").returncode == 0
        assert tomllib.loads((tmp_path / "config.toml").read_text())["model"] == "small:8b"
        assert "Hello from the pin." in command(tmp_path, "run", "hello").stdout
        assert (model.prompts[0].request["model"], model.keys[-1]) == ("small:8b", "Bearer right")


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")
def test_on_a_full_disk_a_message_is_refused_and_nothing_acknowledged_is_lost(tmp_path):
    with serving(tmp_path / "home") as gofer:
        thread = gofer.thread()
        thread.run("remember that the gate code is 4711")
        server = psutil.Process(gofer.process.pid)
        server.rlimit(resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
        refused = thread.say("show lists")
        assert "free some space" in thread.until("error", id=refused)["text"]

        server.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        thread.say("show lists", id=refused)
        assert thread.finish()["outcome"] == "done"
        stored = [json.loads(line) for line in gofer.command("log", thread.id, "--json").stdout.splitlines()]
        assert stored == thread.events
