"""Letting a phone in, by a one-time link or a short code."""

from importlib import resources

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, Field

from gofer.errors import GoferError
from gofer.server.auth.access import INVITATION_S, Access, TooManyTries
from gofer.server.routes.dependencies import (
    AccessDep,
    AddressDep,
    DeviceId,
)

router = APIRouter()

_COOKIE_S = 400 * 24 * 3600  # The longest that browsers keep one.


class TypedCode(BaseModel):
    code: str = Field(max_length=64)


class Invited(BaseModel):
    link: str
    code: str
    seconds: int


@router.post("/api/invitations")
async def invite(access: AccessDep, address: AddressDep, device: DeviceId) -> Invited:
    """Makes a one-time link and a short code that pair a phone."""
    invitation = access.invite(device)
    return Invited(link=f"{address.phone_url}/pair/{invitation.token}", code=invitation.code, seconds=INVITATION_S)


@router.get("/pair/{token}")
async def pair_by_link(token: str, request: Request, access: AccessDep) -> Response:
    """Pairs the phone that opens this one-time link, once it uses the cookie that it gets. Needs no login."""
    response = RedirectResponse("/", 303, {"Cache-Control": "no-store"})
    if await access.is_paired(request.cookies.get(access.cookie, "")):
        return response
    try:
        keep_signed_in(request, response, access, await access.pair_by_link(token, _device_name(request)))
    except GoferError as error:
        # At this address the app says that the link is spent, and asks for a code.
        page = resources.files("gofer.web_client").joinpath("index.html").read_bytes()
        return HTMLResponse(page, 429 if isinstance(error, TooManyTries) else 403)
    return response


@router.post("/api/pair", status_code=204)
async def pair_by_code(typed: TypedCode, request: Request, response: Response, access: AccessDep) -> None:
    """Pairs the phone that sends this short code. Needs no login."""
    keep_signed_in(request, response, access, await access.pair_by_code(typed.code, _device_name(request)))


def keep_signed_in(request: Request, response: Response, access: Access, cookie: str) -> None:
    secure = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
    # Strict would drop the cookie on the redirect that follows a link from the camera.
    response.set_cookie(access.cookie, cookie, max_age=_COOKIE_S, httponly=True, samesite="lax", secure=secure)


def _device_name(request: Request) -> str:
    agent = request.headers.get("user-agent", "")
    device = next(
        (name for name in ("iPhone", "iPad", "Android", "Mac", "Windows", "Linux") if name in agent), "Device"
    )
    browser = next((name for name in ("Firefox", "Edg", "Chrome", "Safari") if name in agent), None)
    return f"{device}, {browser.replace('Edg', 'Edge')}" if browser else device
