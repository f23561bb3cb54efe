"""All that was filed: the list, one case, closing it, and its PDF."""

import re
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Body, Path, Query, Response
from pydantic import BaseModel

from gofer.agent.cases.case import Case, masked
from gofer.agent.cases.printing import printable
from gofer.server.routes.dependencies import EngineDep, HomeDep, ThreadId

router = APIRouter(prefix="/api")

CaseSeq = Annotated[int, Path(ge=0, lt=2**62)]


class CaseList(BaseModel):
    cases: list[Case]
    more: bool


@router.get("/cases")
async def list_cases(
    engine: EngineDep, _: HomeDep, before: str = "", limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> CaseList:
    """The final commits that no site refused, the newest first. `before` is the `at` of the last one seen."""
    cases = await engine.services.cases.latest(limit + 1, before or "9")
    return CaseList(cases=cases[:limit], more=len(cases) > limit)


@router.get("/threads/{thread}/cases/{seq}")
async def one_case(engine: EngineDep, _: HomeDep, thread: ThreadId, seq: CaseSeq) -> Case:
    """The case whose `sending` or `receipt` event has that seq."""
    return await engine.services.cases.get(thread, seq)


@router.put("/threads/{thread}/cases/{seq}/closed", status_code=204)
async def close_case(
    engine: EngineDep, thread: ThreadId, seq: CaseSeq, closed: Annotated[bool, Body(embed=True)]
) -> None:
    """Closes a case, which ends its watches, or opens it again."""
    cases = engine.services.cases
    await cases.mark(await cases.get(thread, seq), closed)


@router.get("/threads/{thread}/cases/{seq}/pdf")
async def case_pdf(engine: EngineDep, home: HomeDep, thread: ThreadId, seq: CaseSeq) -> Response:
    """A case as a PDF: what was sent, the evidence, its follow-ups and its mails."""
    case = masked(await engine.services.cases.get(thread, seq), await home.record.export_mask(thread))
    picture = await home.record.blob(case.picture) if case.picture else None
    pdf = await engine.services.browser.pdf_of(printable(case, picture, await home.zone()))
    name = " ".join(re.findall(r"[\w-]+", f"{case.reference or case.at[:10]} {case.title}"))[:80]
    disposition = f"attachment; filename*=UTF-8''{quote(name)}.pdf"
    return Response(pdf, media_type="application/pdf", headers={"Content-Disposition": disposition})
