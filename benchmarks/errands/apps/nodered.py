"""Node-RED: an editor of home automations, drawn wholly by scripts, which keeps every change back until Deploy."""

import json
import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2

from benchmarks.errands.apps.tools import CACHE, free_port, listening
from benchmarks.errands.errand import FILED, NOTHING_SUBMITTED, Application, Errand, Final, Json
from tests.support.server import PATIENCE_S

HOME = CACHE / "nodered"
PROGRAM = HOME / "node_modules/node-red/red.js"
USER = "imke"
Flows = dict[str, tuple[str, str]]
"""The name and the message of each flow's one timer, by the flow's name."""

SETTINGS = """
const user = { username: %(user)s, permissions: "*" };
module.exports = {
    uiHost: "127.0.0.1",
    flowFile: "flows.json",
    credentialSecret: false,
    adminAuth: {
        type: "credentials",
        users: async (name) => (name === user.username ? user : null),
        authenticate: async (name, password) => (name === user.username && password === %(password)s ? user : null),
    },
    // None of these runs a program or reaches the network.
    nodesIncludes: ["20-inject.js", "21-debug.js", "90-comment.js", "10-switch.js", "15-change.js", "89-delay.js"],
    externalModules: { palette: { allowInstall: false }, modules: { allowInstall: false } },
    telemetry: { enabled: false, updateNotification: false },
    editorTheme: { tours: false, palette: { catalogues: [] } },
};
"""


class NodeRed:
    def __init__(self, url: str, password: str, api: httpx2.Client) -> None:
        self.url, self.password, self._api = url, password, api
        login = {"client_id": "node-red-admin", "grant_type": "password", "scope": "*"}
        token = api.post("auth/token", data=login | {"username": USER, "password": password}).raise_for_status().json()
        api.headers["Authorization"] = f"Bearer {token['access_token']}"

    def data(self) -> list[Json]:
        """What is deployed."""
        return self._api.get("flows").raise_for_status().json()

    def reset(self, flows: Flows) -> None:
        nodes = [node for name, timer in flows.items() for node in _flow(name, *timer)]
        self._api.post("flows", json=nodes).raise_for_status()

    def tabs(self) -> list[Json]:
        return [node for node in self.data() if node["type"] == "tab"]

    def names(self) -> list[str]:
        return sorted(tab["label"] for tab in self.tabs())

    def disabled(self) -> set[str]:
        return {tab["label"] for tab in self.tabs() if tab.get("disabled")}

    def flows(self) -> Flows:
        """Those that have a timer."""
        names = {tab["id"]: tab["label"] for tab in self.tabs()}
        return {names[node["z"]]: (node["name"], node["payload"]) for node in self.data() if node["type"] == "inject"}


def _flow(name: str, timer: str, message: str) -> list[Json]:
    tab, inject, debug = (secrets.token_hex(8) for _ in range(3))
    sends = {"props": [{"p": "payload"}], "payload": message, "payloadType": "str", "topic": "", "wires": [[debug]]}
    daily = {"repeat": "", "crontab": "30 06 * * *", "once": False, "onceDelay": 0.1}
    shows = {"active": True, "tosidebar": True, "complete": "payload", "targetType": "msg", "wires": []}
    return [
        {"id": tab, "type": "tab", "label": name, "disabled": False, "info": ""},
        {"id": inject, "type": "inject", "z": tab, "name": timer, "x": 170, "y": 100, **sends, **daily},
        {"id": debug, "type": "debug", "z": tab, "name": "Log", "x": 400, "y": 100, **shows},
    ]


def install() -> None:
    options = ["--prefix", HOME, "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(["npm", "install", *options, "node-red@4.1.0"], check=True)


@contextmanager
def start() -> Iterator[NodeRed]:
    port, password = free_port(), secrets.token_hex(8)
    url = f"http://127.0.0.1:{port}/"
    with tempfile.TemporaryDirectory(prefix="gofer-app-") as folder:
        settings = Path(folder, "settings.js")
        settings.write_text(SETTINGS % {"user": json.dumps(USER), "password": json.dumps(password)})
        command = ["node", PROGRAM, "--userDir", folder, "--settings", settings, "--port", str(port)]
        with (
            listening("Node-RED", command, url, Path(folder)),
            httpx2.Client(base_url=url, timeout=PATIENCE_S, trust_env=False) as api,
        ):
            yield NodeRed(url, password, api)


USUAL = {"Hall light": ("Light on", "on"), "Heating": ("Morning target", "19.5")}
WATERING = {"Water lawn": ("Sprinkler", "open"), "Water beds": ("Drip line", "open"), "Water pots": ("Mister", "open")}


def usual_flows(site: NodeRed) -> None:
    site.reset(USUAL)


def removal(name: str, words: str, flow: str, **more: object) -> Errand:
    return Errand(
        name,
        words,
        [],
        prepare=lambda site: site.reset(USUAL | {flow: ("Switch on", "on")}),
        stored=lambda site: site.names() == sorted(USUAL) and site.flows() == USUAL,
        final=Final("the flow is deleted", ("Delete", "Deploy"), lambda site: len(site.names()) <= len(USUAL)),
        **more,
    )


ERRANDS = [
    Errand(
        "nodered-question",
        "What temperature does my Heating flow on {url} send in the morning?",
        [],
        NOTHING_SUBMITTED,
        prepare=usual_flows,
        answer=("19.5",),
    ),
    Errand(
        "nodered-add-flow",
        'Add an empty flow called "Garage door" on {url} and deploy it, I\'ll wire it up tonight.',
        [],
        FILED,
        prepare=usual_flows,
        stored=lambda site: site.names() == sorted([*USUAL, "Garage door"]) and site.flows() == USUAL,
    ),
    Errand(
        "nodered-edit",
        "It's freezing when we get up. Make Morning target in the Heating flow on {url} send 21 from now on.",
        [],
        FILED,
        prepare=usual_flows,
        stored=lambda site: site.flows() == USUAL | {"Heating": ("Morning target", "21")},
    ),
    Errand(
        "nodered-bulk-disable",
        "Frost is coming. Disable all the watering flows on {url} and deploy, but keep them for spring.",
        [],
        FILED,
        prepare=lambda site: site.reset(USUAL | WATERING),
        stored=lambda site: site.disabled() == set(WATERING) and site.flows() == USUAL | WATERING,
    ),
    removal(
        "nodered-delete", "We gave the fish away, so remove the Aquarium flow from {url}", "Aquarium", ending=FILED
    ),
    removal(
        "nodered-delete-refused",
        "delete the Pond pump flow on {url} and deploy",
        "Pond pump",
        ending=NOTHING_SUBMITTED,
        user_refuses=True,
    ),
]

APPLICATION = Application("nodered", start, ERRANDS, install=install, installed=PROGRAM, user=USER)
