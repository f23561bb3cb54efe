"""Writes page/replies.d.ts from the Python declarations: `python -m tests.browser_tools.page.declarations`."""

import json
from types import NoneType, UnionType
from typing import Literal, Union, Unpack, get_args, get_origin, get_type_hints, is_typeddict

from gofer.browser_tools.page import constants, field_replies, file_replies, list_replies, replies
from tests.support.outside import ROOT

FILE = ROOT / "browser_tools" / "page" / "replies.d.ts"
SIMPLE = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}


def typescript(hint):
    origin, parts = get_origin(hint), get_args(hint)
    if origin is list:
        return f"Array<{typescript(parts[0])}>"
    if origin is Unpack:
        return f"...Array<{typescript(get_args(parts[0])[0])}>"
    if origin is tuple:
        return f"...Array<{typescript(parts[0])}>" if ... in parts else f"[{', '.join(map(typescript, parts))}]"
    if origin in (Union, UnionType):
        return " | ".join(map(typescript, parts))
    if origin is Literal:
        return " | ".join(map(json.dumps, parts))
    return hint.__name__ if is_typeddict(hint) else SIMPLE[hint]


def declarations():
    lines = [f"// Generated from constants.py and *replies.py by `python -m {__spec__.name}`.", ""]
    for enum in constants.SHARED:
        lines += [f"declare const {enum.__name__}: {{", *(f"  readonly {each.name}: number;" for each in enum), "};"]
    lines += ["", "declare namespace Reply {"]
    for name, shape in (vars(replies) | vars(field_replies) | vars(file_replies) | vars(list_replies)).items():
        if is_typeddict(shape):
            lines.append(f"  interface {name} {{")
            for field, hint in get_type_hints(shape).items():
                lines.append(f"    {field}{'?' * (field in shape.__optional_keys__)}: {typescript(hint)};")
            lines.append("  }")
        elif get_origin(shape):
            lines.append(f"  type {name} = {typescript(shape)};")
    return "\n".join([*lines, "}", ""])


if __name__ == "__main__":
    FILE.write_text(declarations())
