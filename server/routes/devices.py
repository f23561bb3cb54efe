"""The paired phones: list them, pair one more, name or revoke one."""

import segno
from fastapi import APIRouter
from pydantic import BaseModel, Field

from gofer.errors import GoferError
from gofer.server.auth.access import INVITATION_S
from gofer.server.routes.dependencies import (
    AccessDep,
    DeviceId,
    HomeDep,
)
from gofer.text import one_line, storable

router = APIRouter(prefix="/api")


class Device(BaseModel):
    id: str
    name: str
    paired_at: str
    seen_at: str
    current: bool


class DeviceName(BaseModel):
    name: str = Field(pattern=r"\S", max_length=60)


class Address(BaseModel):
    origin: str = Field(pattern=r"^https?://[^/\s]{1,300}$")
    """Where the asking phone reaches Gofer. It works for the next phone too; the server's own guess may not."""


class Pairing(BaseModel):
    code: str
    qr: str
    minutes: int = INVITATION_S // 60


@router.get("/devices")
async def devices(home: HomeDep, device: DeviceId) -> list[Device]:
    """The paired phones."""
    return [Device(**vars(each), current=each.id == device) for each in await home.devices.all()]


@router.post("/devices/pairing")
async def pair_another(access: AccessDep, address: Address, device: DeviceId) -> Pairing:
    """Makes a code and a QR code that pair another phone at `origin`."""
    invitation = access.invite(device)
    return Pairing(code=invitation.code, qr=segno.make_qr(f"{address.origin}/pair/{invitation.token}").png_data_uri())


@router.patch("/devices/{device}", status_code=204)
async def rename_device(home: HomeDep, device: str, given: DeviceName) -> None:
    """Names a paired phone."""
    if not await home.devices.rename(device, one_line(storable(given.name), 60)):
        raise GoferError("That device is no longer paired.")


@router.delete("/devices/{device}", status_code=204)
async def revoke(access: AccessDep, device: str) -> None:
    """Signs a phone out."""
    await access.revoke(device)
