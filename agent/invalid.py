"""What is wrong with a request, in words for a person. A validator's own text names patterns and types."""

from collections.abc import Mapping
from typing import Any

_FAULTS = {
    "missing": "is missing",
    "extra_forbidden": "is not something that Gofer knows",
    "string_too_long": "can have {max_length:,} characters at most",
    "string_too_short": "needs {min_length} or more characters",
    "string_unicode": "has a broken character; type it again",
    "string_type": "must be text",
    "too_long": "can have {max_length:,} entries at most",
    "too_short": "needs {min_length} or more entries",
    "greater_than": "must be above {gt}",
    "greater_than_equal": "must be {ge} or more",
    "less_than": "must be below {lt}",
    "less_than_equal": "must be {le} or less",
    "literal_error": "must be {expected}",
    "enum": "must be {expected}",
    "union_tag_invalid": "must have one of these types: {expected_tags}",
    "union_tag_not_found": "has no type",
    "json_invalid": "is not JSON",
    "value_error": "cannot be used: {error}",
}
_KINDS = {
    "int": "a whole number", "float": "a number", "finite": "a number", "bool": "true or false", "list": "a list",
    "date": "a date", "datetime": "a date and time", "time": "a time of day", "url": "a web address",
    "dict": "an object", "model": "an object",
}  # fmt: skip


def in_words(fault: Mapping[str, Any], whole: str) -> str:
    """`fault` is one of pydantic's errors. `whole` names what was sent. The input may be secret, so it is left out."""
    name = next((part for part in reversed(fault["loc"][1:]) if isinstance(part, str)), "")
    subject = f"The {name[:60].replace('_', ' ')}" if name else whole
    return f"{subject} {what_is_wrong(fault)}."


def what_is_wrong(fault: Mapping[str, Any]) -> str:
    """To follow the name of what was given."""
    kind, given = fault["type"], fault.get("input")
    if kind.startswith("string_") and isinstance(given, str) and not given.strip() and kind != "string_too_long":
        return "cannot be empty"
    if kind in _FAULTS:
        return _FAULTS[kind].format_map(fault.get("ctx", {}))[:300].rstrip(".")
    expected = _KINDS.get(kind.partition("_")[0])
    return f"must be {expected}" if expected else "is not written in a form that Gofer takes"
