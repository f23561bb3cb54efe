"""Which of the requests that followed a commit carried it, and how the site answered them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gofer.browser_tools.chromium.interceptor import Intercepted
from gofer.browser_tools.commits import words
from gofer.browser_tools.commits.request import Outgoing, has_token

_FAILED_STATUS = re.compile(r"(\w+[_ -])?(error|fail(ed|ure)?|rejected|declined|denied|invalid)", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"rev(ision)?|version|etag|(updated|modified)\w*", re.IGNORECASE)
_WRAPPERS = ("data", "result", "response", "payload")


@dataclass(frozen=True)
class Released:
    """A write that left under a commit's approval."""

    write: Outgoing
    request: Intercepted
    carries: bool
    """It holds an entered value."""
    follows: bool
    """An earlier one had been answered by then."""

    @property
    def surely_writes(self) -> bool:
        """A plain GET that only its address made suspect may as well fetch the question."""
        return not self.write.gets or has_token(self.write.url)


@dataclass(frozen=True)
class NetworkAnswer:
    """What the network says of a commit."""

    status: int | None = None
    """Of the requests that carried it: the worst, at the end of any redirects."""
    trouble: str = ""
    """Why one of them got no status."""
    failed: bool = False
    """The body of one reports a failure."""
    redirected: bool = False
    wrote: bool = False
    """A write left, be it only a socket message."""
    other_failed: bool = False
    """A later write failed, which may have been no more than a count of visits."""
    busy: bool = False
    """The page made some request, though perhaps for something else."""


def carriers(released: Sequence[Released]) -> list[Released]:
    """The first that is likely to be the commit, those sent beside it, and later ones that say that they write."""
    likely = [each for each in released if not each.write.is_named_reading] or list(released)
    first = next((each for each in likely if each.carries or each.write.navigates), likely[0] if likely else None)
    return [
        each for each in likely if each is first or _says_it_writes(each.write) or (each.carries and not each.follows)
    ]


def _says_it_writes(write: Outgoing) -> bool:
    return write.navigates or write.is_suspect or words.may_save(write.route)


def answer_to(released: Sequence[Released]) -> NetworkAnswer:
    carrying = [each.request for each in carriers(released)]
    if lost := next((each for each in carrying if each.status is None), None):
        trouble = "the connection broke before the site answered" if lost.ended else "the site has not answered yet"
        return NetworkAnswer(trouble=trouble, wrote=True, busy=True)
    others = [each.request for each in released if each.request not in carrying]
    return NetworkAnswer(
        max((each.status for each in carrying if each.status), default=None),
        failed=any(refuses(each.answer) for each in carrying),
        redirected=any(each.redirected and each.kind == "Document" for each in carrying),
        wrote=any(each.surely_writes for each in released),
        other_failed=any((each.status or 500) >= 400 or refuses(each.answer) for each in others),
        busy=bool(released),
    )


def refuses(body: bytes | str) -> bool:
    """Whether a JSON answer with a good status says that it failed."""
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        return False
    said = _members(answer)
    codes = (str(said.get(name)) for name in ("code", "status", "statuscode"))
    wrapped = [_members(said.get(name)) for name in _WRAPPERS]
    # GraphQL puts a mutation's outcome under its name.
    outcomes = [_members(each) for each in wrapped[0].values()]
    return (
        any(map(_flags_failure, [said, *wrapped, *outcomes]))
        or any(_FAILED_STATUS.fullmatch(str(said.get(name))) for name in ("status", "result"))
        or (bool(said.keys() & {"message", "msg"}) and any(re.fullmatch(r"[45]\d\d", code) for code in codes))
    )


def _members(value: object) -> dict[str, object]:
    return {name.lower().replace("_", ""): each for name, each in value.items()} if isinstance(value, dict) else {}


def _flags_failure(said: dict[str, object]) -> bool:
    errors = ("error", "errors", "usererrors", "validationerrors", "fielderrors", "errormessage")
    return (
        any(said.get(name) is False for name in ("ok", "success"))
        or any(said.get(name) not in (None, False, 0, "", "0", [], {}) for name in errors)
        or str(said.get("typename")).endswith("Error")
    )


def holds_what_was_put(put: str, got: bytes) -> bool:
    """Whether a record, fetched from where it was written, has every member that was written to it."""
    try:
        written, stored = _leaves(json.loads(put)), _leaves(json.loads(got))
    except (ValueError, RecursionError):
        return False
    wanted = {(name, value) for name, value in written if not _BOOKKEEPING.fullmatch(name.strip("_"))}
    return bool(wanted) and wanted <= stored


def _leaves(value: object, name: str = "") -> set[tuple[str, str]]:
    """A site may give a member back nested or spelled otherwise: 5 as "5", or a list as words."""
    if isinstance(value, dict):
        return {leaf for key, each in value.items() for leaf in _leaves(each, key)}
    return {(name, " ".join(re.findall(r'[^][",\s]+', json.dumps(value, sort_keys=True))))}
