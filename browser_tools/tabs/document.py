"""One frame's document, worked through Gofer's script in an isolated world, which the page cannot reach into."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from playwright.async_api import CDPSession, Error

from gofer.browser_tools.page.replies import ShadowRoots
from gofer.browser_tools.page.script import CHANNEL, library_script
from gofer.errors import GoferError

HUNG_S = 10.0
FRESH_S = 0.1
"""How long the answer of a page that stands still is taken to hold."""

Question = tuple[object, ...]
"""The name of one of the script's functions, and its arguments."""

# The script is kept on the isolated world's own view of the document, so that one handle serves for both.
_SCRIPT = "[Symbol.for('script')]"
_CALL = """async function ([name, ...given], ...later) {
  const answers = [await this[name](...given)];
  try {
    for (const [name, ...given] of later) if (this.standsStill()) answers.push(await this[name](...given)); else break;
  } catch {}
  return JSON.stringify(answers);
}"""


class Gone(Exception):
    """The document was replaced or its tab closed."""


class Frames(Protocol):
    """What a document needs of its tab."""

    documents: dict[str, FrameDocument]

    @property
    def closed(self) -> bool: ...

    @property
    def happenings(self) -> int: ...

    def check(self) -> None: ...

    async def send(
        self, wire: CDPSession, method: str, arguments: dict[str, Any], patience: float = HUNG_S
    ) -> dict[str, Any]: ...

    async def document(self, frame_id: str, near: CDPSession) -> FrameDocument: ...


class FrameDocument:
    def __init__(self, tab: Frames, wire: CDPSession, frame_id: str, context: int, handle: str) -> None:
        self.tab, self.wire, self.frame_id = tab, wire, frame_id
        self.owner: tuple[FrameDocument, int] | None = None
        """The document that frames this one, and the frame's number there."""
        self.silent: set[int] = set()
        """Its frames that gave no answer when last asked."""
        self._context, self._handle = context, handle
        self._ahead: list[tuple[Question, Any]] = []
        self._ahead_holds = (0, 0.0)
        """While the tab has had just so many happenings, and until then."""
        self._frame_ids: dict[int, str] = {}
        self._searched_at: int | None = None
        """How many closed shadow roots its scripts had made when it was last searched for them."""

    @classmethod
    async def enter(cls, tab: Frames, wire: CDPSession, frame_id: str) -> FrameDocument:
        world = await tab.send(wire, "Page.createIsolatedWorld", {"frameId": frame_id, "worldName": CHANNEL})
        context = world["executionContextId"]

        async def load(script: str) -> str | None:
            loading = {"expression": f"(document{_SCRIPT} ??= {script}) && document", "contextId": context}
            return _result(await tab.send(wire, "Runtime.evaluate", loading)).get("objectId")

        handle = await load(f"globalThis{_SCRIPT}?.()") or await load(library_script())
        assert handle
        return cls(tab, wire, frame_id, context, handle)

    @property
    def alive(self) -> bool:
        return self.tab.documents.get(self.frame_id) is self and not self.tab.closed

    async def call(self, name: str, *arguments: object, patience: float = HUNG_S, then: Sequence[Question] = ()) -> Any:
        """Run a function of the script in page/. Its answer crosses as one JSON string, which is much the quickest.

        `then` has the calls that are likely to come next, which must be harmless if they do not. A page that stands
        still answers them in the same round trip. Such an answer serves only if nothing has happened in between.
        """
        question, happenings = (name, *arguments), self.tab.happenings
        ahead, self._ahead = self._ahead, []
        count, until = self._ahead_holds
        if ahead and ahead[0][0] == question and happenings == count and time.monotonic() < until:
            self._ahead = ahead[1:]
            return ahead[0][1]
        given = [{"value": list(each)} for each in (question, *then)]
        answer, *later = json.loads((await self._invoke(_CALL, given, patience))["value"])
        self._ahead = list(zip(then, later, strict=False))
        self._ahead_holds = (happenings + 1, time.monotonic() + FRESH_S)
        return answer

    async def child(self, number: int) -> FrameDocument:
        """The document in one of this one's frames."""
        if number not in self._frame_ids:
            element = await self._invoke("function (id) { return this.elementOf(id); }", [{"value": number}])
            node = (await self._send("DOM.describeNode", {"objectId": element["objectId"]}))["node"]
            if "frameId" not in node:
                raise Gone
            self._frame_ids[number] = node["frameId"]
        child = await self.tab.document(self._frame_ids[number], self.wire)
        child.owner = (self, number)
        return child

    async def adopt_closed_roots(self, state: ShadowRoots) -> bool:
        """Hand closed shadow roots to the script. Only the DevTools protocol sees them. True if any may be new."""
        if (scripted := state["scriptedRoots"]) == self._searched_at:
            return False
        top = {"objectId": self._handle}
        roots: list[dict[str, object]] = []
        if (
            scripted
            or 'shadowrootmode="closed"' in (await self._send("DOM.getOuterHTML", top | _WITH_ROOTS))["outerHTML"]
        ):
            tree = await self._send("DOM.describeNode", top | {"depth": -1, "pierce": True})
            for node in _closed_roots(tree["node"]):
                with contextlib.suppress(Gone):
                    roots.append({"objectId": await self._resolve(node)})
        if roots:
            await self._invoke("function (...roots) { this.adoptRoots(...roots); }", roots)
        self._searched_at = scripted if state["parsed"] else None
        return bool(roots)

    async def file_field(self, node: int) -> dict[str, Any]:
        """Describe the file field that the protocol knows by that number. It need not be in the document."""
        call = "function (field) { return JSON.stringify(this.takerOf(field)); }"
        taker: dict[str, Any] = json.loads(
            (await self._invoke(call, [{"objectId": await self._resolve(node)}]))["value"]
        )
        return taker

    async def pick_file(self, path: str, size: int) -> bool:
        """Have the script receive a file of the browser's disk. False if there is none of that size."""
        made = await self._invoke("() => Object.assign(document.createElement('input'), {type: 'file'})", [])
        field = {"objectId": made["objectId"]}
        await self._send("DOM.setFileInputFiles", field | {"files": [path]})
        call = "function ({files: [file]}) { this.receivePart(file, true); return file?.size; }"
        return (await self._invoke(call, [field])).get("value") == size

    async def _resolve(self, node: int) -> str:
        found = await self._send("DOM.resolveNode", {"backendNodeId": node, "executionContextId": self._context})
        return str(found["object"]["objectId"])

    async def _invoke(self, function: str, given: list[dict[str, Any]], patience: float = HUNG_S) -> dict[str, Any]:
        on_script = f"function (...given) {{ return ({function}).apply(this{_SCRIPT}, given); }}"
        call = {"objectId": self._handle, "functionDeclaration": on_script, "arguments": given, "awaitPromise": True}
        try:
            return _result(await self.tab.send(self.wire, "Runtime.callFunctionOn", call, patience))
        except Gone:
            if self.alive:
                del self.tab.documents[self.frame_id]
            raise

    async def _send(self, method: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return await self.tab.send(self.wire, method, arguments)


def sent_ahead() -> dict[str, str]:
    """For `Page.addScriptToEvaluateOnNewDocument`. Later documents then need not be sent the script one by one."""
    return {"source": f"globalThis{_SCRIPT} = () => {library_script()}", "worldName": CHANNEL}


_WITH_ROOTS = {"includeShadowDOM": True}


def _result(answer: dict[str, Any]) -> dict[str, Any]:
    if details := answer.get("exceptionDetails"):
        problem = details.get("exception", {}).get("description", details["text"])
        raise GoferError(f"Gofer's script failed on this page: {' '.join(problem.split())[:300]}", "gofer")
    return dict(answer["result"])


def _closed_roots(top: dict[str, Any]) -> Iterator[int]:
    waiting = [top]
    while waiting:
        node = waiting.pop()
        if node.get("shadowRootType") == "closed":
            yield node["backendNodeId"]
        waiting += [*node.get("children", ()), *node.get("shadowRoots", ())]


@contextlib.contextmanager
def gone_on_error() -> Iterator[None]:
    """The protocol has no one error for a document or target that went away mid-call."""
    try:
        yield
    except Error as error:
        raise Gone(error.message) from None
