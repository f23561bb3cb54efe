import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2

from benchmarks.errands.players import Model, relay
from tests.support.outside import shared
from tests.support.server import PATIENCE_S, wait_for


def test_acting_and_judging_calls_reach_separate_relays(tmp_path):
    def ask(text, tool):
        body = {
            "model": "any",
            "messages": [{"role": "user", "content": text}],
            "tools": [{"function": {"name": tool}}],
        }
        return httpx2.post(f"{model.url}/chat/completions", json=body, timeout=PATIENCE_S, trust_env=False).text

    def answer(folder, **reply):
        wait_for(lambda: any(folder.glob("*.request")), "a request")
        [request] = folder.glob("*.request")
        command = [sys.executable, "-B", shared("tools/relay.py"), "reply", folder]
        players.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True))
        with players[-1].stdin as typed:
            json.dump(reply, typed)
        return request.read_text()

    acting, judging, players = tmp_path / "acting", tmp_path / "judging", []
    with Model() as model, relay(acting) as actor, relay(judging) as judge, ThreadPoolExecutor() as pool:
        calls = model.begin(actor, judge)
        acted, judged = pool.submit(ask, "Buy tea", "act"), pool.submit(ask, "Is this final?", "stakes")
        try:
            assert "Buy tea" in answer(acting, text="Bought")
            assert "Is this final?" in answer(judging, calls=[{"name": "stakes", "arguments": {"level": "final"}}])
            assert "Bought" in acted.result()
            assert '"name": "stakes"' in judged.result()
        finally:
            for player in players:
                player.kill()
                player.wait()
    assert {call["role"]: call["reply"] for call in calls} == {
        "acting": ["Bought"],
        "judging": [{"name": "stakes", "arguments": '{"level": "final"}'}],
    }
    assert (judging / "status").read_text() == "finished\n"
