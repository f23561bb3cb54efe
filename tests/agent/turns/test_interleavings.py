"""Random orders of say, hint, stop, reconnect and crash, against the real process."""

import random
import time

import pytest

from tests.support.model import call
from tests.support.server import wait_for

SETTINGS = {"quiet_s": 0.03}
THREADS, MOVES = 4, 90


def answer_after_some_work(prompt):
    rng = random.Random(len(prompt))
    time.sleep(rng.random() * 0.03)
    return "Noted." if rng.random() < 0.5 else call("list", name=f"list {rng.random()}")


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_every_acknowledged_message_reaches_the_model_once_and_every_turn_ends(rig, seed):
    rng, gofer = random.Random(seed), rig.gofer
    rig.script(answer_after_some_work)
    clients = [gofer.thread() for _ in range(THREADS)]
    sent, acknowledged = {client.id: [] for client in clients}, []
    crashes = rng.sample(range(20, MOVES), 2)

    def reconnected(client):
        successor = gofer.thread(client.id, after=len(client.events))
        successor.events = client.events
        return successor

    for move in range(MOVES):
        place = rng.randrange(THREADS)
        client, [kind] = (
            clients[place],
            rng.choices(["say", "acknowledged", "again", "stop", "reconnect"], [3, 4, 1, 2, 1]),
        )
        if move in crashes:
            gofer.kill()
            gofer.start()
            clients = [reconnected(client) for client in clients]
            gofer.thread().run("warm up")
        elif kind == "stop":
            client.stop()
        elif kind == "reconnect":
            client.socket.close()
            clients[place] = reconnected(client)
        elif kind == "again" and sent[client.id]:
            client.say(text := rng.choice(sent[client.id]), id=text)
        else:
            sent[client.id].append(client.say(text := f"message {seed}.{move}.", id=text))
            if kind == "acknowledged":
                acknowledged.append(client.until("said", id=text)["text"])
        time.sleep(rng.choice([0, 0, 0.01, 0.05]))

    for client in clients:
        client.send(type="ping")
        client.until("pong")
        last = client.until("said", id=client.say("that is all"))
        client.until("heard", message=last["seq"])
        assert client.until("turn_ended")["outcome"] == "done"
    wait_for(lambda: not gofer.api.get("/api/status").json()["turns"])

    stored = []
    for client in clients:
        events = gofer.api.get(f"/api/threads/{client.id}/events?limit=1000").json()
        assert events[: len(client.events)] == client.events
        assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
        said = {event["seq"]: event["text"] for event in events if event["type"] == "said"}
        assert len(set(said.values())) == len(said)
        assert [event["message"] for event in events if event["type"] == "heard"] == list(said)
        for opens, closes in [("turn_started", "turn_ended"), ("tool_call", "tool_result")]:
            kinds = [event["type"] for event in events if event["type"] in (opens, closes)]
            assert kinds == [opens, closes] * (len(kinds) // 2)
        stored += set(said.values()) - {"that is all"}
    assert set(acknowledged) <= set(stored)
    assert all(max(prompt.count(f"<user>\n{text}\n") for prompt in rig.model.prompts) == 1 for text in stored)
