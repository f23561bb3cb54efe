"""What the user has allowed on a card, and can take back: "always" for an origin, and endpoints that only read."""

from fastapi import APIRouter
from pydantic import BaseModel

from gofer.server.routes.dependencies import HomeDep

router = APIRouter(prefix="/api")


class ReadingEndpoint(BaseModel):
    endpoint: str
    at: str


@router.get("/standing-approvals")
async def standing_approvals(home: HomeDep) -> list[dict[str, str]]:
    """The origins for which the user chose "always"."""
    return [{"origin": origin, "at": at} for origin, at in (await home.trust.standing_approvals()).items()]


@router.delete("/standing-approvals", status_code=204)
async def revoke_standing_approval(home: HomeDep, origin: str) -> None:
    """Takes back "always" for an origin."""
    await home.trust.revoke(origin)


@router.get("/reading-endpoints")
async def reading_endpoints(home: HomeDep) -> list[ReadingEndpoint]:
    """The endpoints that the user has marked as only reading."""
    marked = await home.trust.reading_endpoints()
    return [ReadingEndpoint(endpoint=endpoint, at=at) for endpoint, at in marked.items()]


@router.delete("/reading-endpoints", status_code=204)
async def unmark_reading_endpoint(home: HomeDep, endpoint: str) -> None:
    """Takes back that an endpoint only reads."""
    await home.trust.unmark_reading(endpoint)
