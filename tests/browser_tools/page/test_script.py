"""The page script's types, its modules, and its contract with Python."""

import ast
import re
import subprocess
from collections import Counter

from gofer.browser_tools.page.script import library_script, live_function, modules, probe_script
from tests.browser_tools.page import declarations
from tests.support.outside import ROOT

PAGE = ROOT / "browser_tools" / "page"
# These take the name of one of the script's functions as their first text argument.
CALLERS = {"asked", "answers", "search"}


def names_called_in(source):
    yield from re.findall(r"\bthis\.(\w+)\(", source)
    yield from re.findall(r'(?:self\.ask|sweep\.onward)\("(\w+)"', source)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and (
            getattr(node.func, "attr", "") == "call" or getattr(node.func, "id", "") in CALLERS
        ):
            for argument in node.args:
                options = [argument.body, argument.orelse] if isinstance(argument, ast.IfExp) else [argument]
                if isinstance(options[0], ast.Constant):
                    yield from (option.value for option in options)
                    break
                if isinstance(node.func, ast.Attribute):
                    break


def test_the_types_check(npm):
    result = subprocess.run([npm / ".bin" / "tsc", "-p", PAGE], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_script_is_checked_against_the_replies_that_python_expects():
    assert declarations.FILE.read_text() == declarations.declarations(), declarations.__doc__


def listed_in(file):
    return set(re.findall(r"^  (\w+),$", (PAGE / file).read_text().rpartition("export const")[2], re.MULTILINE))


def test_the_api_is_exactly_what_python_calls():
    called = {name for file in PAGE.parent.rglob("*.py") for name in names_called_in(file.read_text())}
    assert called == listed_in("api.js")


def test_the_functions_for_the_live_view_are_exactly_those_that_python_calls():
    source = "".join(file.read_text() for file in PAGE.parent.rglob("*.py"))
    assert set(re.findall(r'live_function\("(\w+)"\)', source)) == listed_in("live.js")


def test_every_module_is_sent_and_none_hides_a_name_of_another():
    sent = {*modules("api.js"), *modules("live.js")}
    assert {*sent, "bodies.js", "probe.js", "prompts.js", "storage.js"} == {file.name for file in PAGE.glob("*.js")}
    declared = r"^(?:export )?(?:async function|function|const|let|class) (\w+)"
    names = Counter(name for file in sent for name in re.findall(declared, (PAGE / file).read_text(), re.M))
    assert "walk" in names and [name for name, count in names.items() if count > 1] == []


def test_the_browser_is_sent_ascii_with_no_comments_or_module_syntax():
    for script in (library_script(), probe_script(), live_function("focused")):
        assert script.isascii()
        assert not re.findall(r"^(?:import |export |//)|/\*\*|@param", script, re.MULTILINE)
