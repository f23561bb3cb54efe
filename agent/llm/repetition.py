"""Noticing that a reply has got into a loop, so that its stream can be cut off."""

_ECHO_CHARS, _ECHOES, _LONGEST_REPLY = 200, 4, 100_000


def is_repetitive(text: str) -> bool:
    if len(text) < _ECHO_CHARS * _ECHOES:
        return False
    return len(text) > _LONGEST_REPLY or text[-8000:].count(text[-_ECHO_CHARS:]) >= _ECHOES
