"""Memory's results are written for a model. With none set, a person reads them, and needs no ids."""

import re

_FOR_A_PERSON = {
    r"^Remembered as m\d+\.": "Remembered.",
    r"^Forgot m\d+\.$": "Forgotten.",
    r"(^|^Set \([\w/+-]+\): |Now marked as past: )\[m\d+\] ": r"\1",
    r" \((this thread|thread [\w-]+), event \d+\)$": "",
    r"^([^:\n]*)\bthe user said\b": r"\1you said",
    r" One routine call opens .*": "",
}


def for_a_person(result: str) -> str:
    for pattern, plain in _FOR_A_PERSON.items():
        result = re.sub(pattern, plain, result, flags=re.MULTILINE)
    return result
