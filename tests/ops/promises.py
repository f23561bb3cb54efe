"""What Gofer has promised to scripts, as the files in docs/schemas, and what would break those promises.

`python -m tests.ops.promises` publishes the files anew. It refuses a breaking change unless given `--breaking`.
"""

import asyncio
import json
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import typer
from pydantic import BaseModel, TypeAdapter

from gofer.agent.engine import open_engine
from gofer.agent.events import EVENT
from gofer.agent.settings import Settings
from gofer.errors import Cause
from gofer.server import cli
from gofer.server.address import ServerAddress
from gofer.server.app import ROUTERS, create_app
from gofer.server.auth.access import open_access
from gofer.server.frames import CLIENT_FRAME
from gofer.server.mcp.calls import offered
from tests.support.outside import ROOT

FOLDER = ROOT / "docs/schemas"
NAMES = ("openapi", "protocol", "tools", "commands", "settings")
DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")


class Delta(BaseModel):
    type: Literal["delta"]
    text: str


class Refusal(BaseModel):
    type: Literal["error"]
    text: str
    cause: Cause
    id: str = ""


class Signal(BaseModel):
    type: Literal["pong", "deleted", "renamed"]
    text: str = ""


def published():
    return {name: json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8")) for name in NAMES}


async def current():
    with tempfile.TemporaryDirectory() as folder:
        async with open_engine(Settings(home=Path(folder), embedding_model="none")) as engine:
            app = create_app(engine, await open_access(engine.services.home, None), ServerAddress("127.0.0.1", 0))
            tools = {offer.name: offer.parameters for offer in offered(engine)}
    documents = app.openapi(), _protocol(), tools, _commands(typer.main.get_command(cli.app), "gofer"), _settings()
    return json.loads(json.dumps(dict(zip(NAMES, documents, strict=True))))


def _protocol():
    kinds = {"ClientFrame": CLIENT_FRAME, "Event": EVENT, "PassingFrame": TypeAdapter(Delta | Refusal | Signal)}
    schemas, shared = TypeAdapter.json_schemas([(name, "validation", adapter) for name, adapter in kinds.items()])
    for name, schema in shared["$defs"].items():
        if "seq" in schema.get("properties", {}):  # A stored event comes with its stamps, whatever the defaults say.
            required = ["type", "seq", "turn", "at", "version", *schema.get("required", [])]
            shared["$defs"][name] = schema | {"required": required}
    sockets = [route.path for router in ROUTERS for route in router.routes if not hasattr(route, "methods")]
    return DIALECT | {
        "title": "A frame on a thread's WebSocket",
        "x-sockets": sorted(sockets),
        "anyOf": [{"$ref": f"#/$defs/{name}"} for name in kinds],
        "$defs": {name: schema for (name, _), schema in schemas.items()} | shared["$defs"],
    }


def _commands(command, name):
    """Each command as the schema of its flags and arguments. An argument is known by its place."""
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    named = {f"argument {place}": each for place, each in enumerate(arguments, 1)}
    named |= {flag: each for each in command.params if each not in arguments for flag in each.opts}
    schema = {
        "type": "object",
        "properties": {
            flag: {"type": "boolean" if getattr(each, "is_flag", False) else "string"} for flag, each in named.items()
        },
        "required": [flag for flag, each in named.items() if each.required],
    }
    found = {name: schema}
    for verb, below in getattr(command, "commands", {}).items():
        found |= _commands(below, f"{name} {verb}")
    return found


def _settings():
    return DIALECT | Settings.model_json_schema()


@dataclass
class Shape:
    """What may stand at one place. No types, or no values, means any."""

    sent_by_client: bool
    parent: str | None
    required: bool
    types: set = field(default_factory=set)
    values: set = field(default_factory=set)
    limits: dict = field(default_factory=dict)


def breaks(old, new):
    """Each way in which a client written against the documents `old` could fail under `new`."""
    before, after = _places(old), _places(new)
    found = [
        f"{place} is gone"
        for place, was in before.items()
        if place not in after and (was.parent is None or was.parent in after)
    ]
    for place, now in after.items():
        if was := before.get(place):
            found += [f"{place} {fault}" for fault in _faults(was, now)]
        elif now.sent_by_client and now.required and now.parent in before:
            found.append(f"{place} is new and required")
    return found


def _faults(was, now):
    if lost := now.values and was.values - now.values:
        yield f"lost {', '.join(sorted(lost))}"
    if not now.sent_by_client:
        if was.types and (not now.types or now.types - was.types):
            yield "may now be of another type"
        if was.required and not now.required:
            yield "may now be missing"
        return
    taken = now.types | ({"integer"} if "number" in now.types else set())
    if (now.types and (not was.types or was.types - taken)) or (now.values and not was.values):
        yield "takes less than it did"
    if now.required and not was.required:
        yield "is now required"
    for name, limit in now.limits.items():
        earlier = was.limits.get(name)
        wider = earlier is not None and name != "pattern" and (limit < earlier) == (name in _FLOORS)
        if limit != earlier and not wider:
            yield f"has a tighter {name}"


def _places(documents):
    places = {}

    def add(place, schema, root, sent_by_client, parent=None, required=False, within=()):
        shape = places.setdefault(place, Shape(sent_by_client, parent, required))

        def below(name, part, required=False):
            add(name, part, root, sent_by_client, place, required, (*within, schema.get("$ref")))

        if (ref := schema.get("$ref")) and ref in within:
            return
        for option in _options(schema, root):
            properties = option.get("properties", {})
            shape.types |= {option["type"]} if "type" in option else set()
            shape.values |= set(map(json.dumps, option.get("enum", [option["const"]] if "const" in option else [])))
            shape.limits |= {name: option[name] for name in (*_FLOORS, *_CEILINGS, "pattern") if name in option}
            if (tag := properties.get("type", {}).get("const")) and not place.endswith(f"<{tag}>"):
                below(f"{place}<{tag}>", option)
                continue
            for name, part in properties.items():
                below(f"{place}.{name}", part, name in option.get("required", []))
            for key, mark in (("items", "[]"), ("additionalProperties", ".*")):
                if isinstance(option.get(key), dict):
                    below(place + mark, option[key])

    api, protocol = documents["openapi"], documents["protocol"]
    for path, methods in api["paths"].items():
        for method, operation in methods.items():
            add(route := f"{method.upper()} {path}", {}, api, True)
            for each in operation.get("parameters", []):
                add(f"{route} {each['in']} {each['name']}", each["schema"], api, True, route, each["required"])
            body = operation.get("requestBody", {})
            for media, content in body.get("content", {}).items():
                add(f"{route} body {media}", content["schema"], api, True, route, body.get("required", False))
            for status, reply in operation["responses"].items():
                if status < "400":
                    schema = reply.get("content", {}).get("application/json", {}).get("schema", {})
                    add(f"{route} reply {status}", schema, api, False, route)
    for path in protocol["x-sockets"]:
        add(f"socket {path}", {}, protocol, True)
    for name in ("ClientFrame", "Event", "PassingFrame"):
        add(name, protocol["$defs"][name], protocol, name == "ClientFrame")
    for name, schema in documents["tools"].items():
        add(f"tool {name}", schema, schema, True)
    for name, schema in documents["commands"].items():
        add(name, schema, schema, True)
    add("settings", documents["settings"], documents["settings"], True)
    return places


def _options(schema, root):
    if "$ref" in schema:
        target = root
        for key in schema["$ref"].split("/")[1:]:
            target = target[key]
        return _options(target, root)
    parts = schema.get("anyOf") or schema.get("oneOf")
    return [option for part in parts for option in _options(part, root)] if parts else [schema]


def main():
    documents = asyncio.run(current())
    if "--breaking" not in sys.argv and (found := breaks(published(), documents)):
        sys.exit("\n".join(["Nothing was published, since this would break clients:", *found]))
    for name, document in documents.items():
        text = json.dumps(document, indent=1, ensure_ascii=False)
        (FOLDER / f"{name}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
