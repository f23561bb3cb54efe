"""Writes docs/reference.md from the code: `python -m tests.ops.reference`.

The words come from each command's help and from the docstrings of settings and routes.
"""

import asyncio
import inspect
import json

import typer

from gofer.agent.settings import Settings
from gofer.server import cli
from gofer.server.app import ROUTERS
from tests.ops.promises import current
from tests.support.outside import ROOT

FILE = ROOT / "docs/reference.md"
PAGE = """\
# Reference

Look up a [command](#commands), a [setting](#settings) or a [route](#routes). This page is generated: change the code,
then run `python -m tests.ops.reference`.

## Commands

{commands}

## Settings

Each is a variable, and a key of `config.toml` in the home folder: `GOFER_QUIET_S` is `quiet_s`. See
[changing a setting](use.md#change-a-setting).

{settings}

## Routes

Send `Authorization: Bearer` with `GOFER_TOKEN`, as in [scripting Gofer](protocol.md). The parameters are those of the
query and, in braces, the JSON body; `?` marks an optional one. A server gives their types at `/api/openapi.json`, and
serves [MCP](mcp.md) at `/mcp`.

{routes}
"""


def command_rows(command, name):
    if below := getattr(command, "commands", None):
        return [row for verb, each in below.items() for row in command_rows(each, f"{name} {verb}")]
    usage = [_written(each) if each.required else f"[{_written(each)}]" for each in command.params]
    notes = [f"`{_written(each)}`: {each.help}{_default(each)}" for each in command.params if each.help]
    return [(f"`{' '.join([name, *usage])}`", command.help, "<br>".join(notes))]


def _written(parameter):
    if parameter.param_type_name == "argument":
        return parameter.name.upper()
    return parameter.opts[0] if parameter.is_flag else f"{parameter.opts[0]} {parameter.name.upper()}"


def _default(parameter):
    return f" Default: `{parameter.default}`." if parameter.default else ""


def setting_rows():
    return [
        (f"`GOFER_{name.upper()}`", field.description, _value(None if field.default_factory else field.default))
        for name, field in Settings.model_fields.items()
    ]


def _value(value):
    if value in (None, []):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def route_rows(api):
    routes = [
        (path, method.upper(), operation.get("description"), _parameters(operation, api))
        for path, methods in api["paths"].items()
        for method, operation in methods.items()
    ]
    routes += [
        (route.path, "WebSocket", inspect.getdoc(route.endpoint), "")
        for router in ROUTERS
        for route in router.routes
        if not hasattr(route, "methods")
    ]
    return [(f"`{method} {path}`", *rest) for path, method, *rest in sorted(routes, key=lambda route: route[0])]


def _parameters(operation, api):
    query = [each for each in operation.get("parameters", []) if each["in"] == "query"]
    names = [each["name"] + "?" * (not each["required"]) for each in query]
    if body := operation.get("requestBody"):
        schema = api["components"]["schemas"][body["content"]["application/json"]["schema"]["$ref"].split("/")[-1]]
        fields = [name + "?" * (name not in schema.get("required", [])) for name in schema["properties"]]
        names.append(f"{{{', '.join(fields)}}}")
    return ", ".join(f"`{name}`" for name in names)


def table(head, rows):
    """The second cell of a row is its description."""
    if undescribed := [row[0] for row in rows if not row[1]]:
        raise ValueError(f"These need a docstring: {', '.join(undescribed)}")
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def _cell(text):
    return " ".join(text.split()).replace("|", r"\|")


async def page():
    return PAGE.format(
        commands=table(("Command", "Does", "Arguments"), command_rows(typer.main.get_command(cli.app), "gofer")),
        settings=table(("Variable", "Meaning", "Default"), setting_rows()),
        routes=table(("Route", "Does", "Parameters"), route_rows((await current())["openapi"])),
    )


if __name__ == "__main__":
    FILE.write_text(asyncio.run(page()), encoding="utf-8")
