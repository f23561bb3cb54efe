"""The page script as the browser is sent it: api.js and the modules that it imports, joined into one function."""

import functools
import json
import re
import secrets
from graphlib import TopologicalSorter
from importlib.resources import files

from gofer.browser_tools.page.constants import HIDDEN, SHARED

# A fixed name would let a page recognise Gofer.
CHANNEL = f"c{secrets.token_hex(6)}"

_IMPORT = re.compile(r'^import \{[\w\s,]*\} from "\./(\w+\.js)";$', re.MULTILINE)
_NOT_SENT = re.compile(r"^ *//[^\n]*|/\*\*.*?\*/|^export |^ +", re.MULTILINE | re.DOTALL)


def _source(name: str) -> str:
    return files("gofer.browser_tools.page").joinpath(name).read_text(encoding="utf-8")


def _compact(source: str) -> str:
    """Each new document gets the whole script. Without comments and in ASCII, that takes half the time."""
    bare = re.sub(r"\n\s+", "\n", _NOT_SENT.sub("", _IMPORT.sub("", source)))
    return re.sub(r"[^\0-\x7f]+", lambda run: json.dumps(run[0])[1:-1], bare)


def modules(entry: str) -> list[str]:
    """Each comes after those that it imports. They end up in one scope, so no two may declare the same name."""
    imports: dict[str, list[str]] = {}
    waiting = [entry]
    while waiting:
        if (name := waiting.pop()) not in imports:
            imports[name] = _IMPORT.findall(_source(name))
            waiting += imports[name]
    return list(TopologicalSorter(imports).static_order())


def _joined(entry: str) -> str:
    return _compact("\n".join(map(_source, modules(entry))))


@functools.cache
def probe_script() -> str:
    return "".join(map(standalone_script, ["prompts.js", "probe.js", "bodies.js"]))


@functools.cache
def standalone_script(name: str) -> str:
    """One that imports nothing."""
    return _compact(_source(name)).replace("CHANNEL", CHANNEL)


@functools.cache
def library_script() -> str:
    given = {"CHANNEL": CHANNEL, "HIDDEN": HIDDEN} | {enum.__name__: enum.__members__.copy() for enum in SHARED}
    constants = "".join(f"const {name} = {json.dumps(value)};" for name, value in given.items())
    return f'(() => {{ "use strict"; {constants}\n{_joined("api.js")}\nreturn api; }})()'


@functools.cache
def live_function(name: str) -> str:
    """One of the functions that live.js lists, for Playwright's `evaluate`."""
    return f'(() => {{ "use strict";\n{_joined("live.js")}\nreturn live.{name}; }})()'
