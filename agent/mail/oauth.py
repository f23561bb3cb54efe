"""OAuth under the user's own client id, in the two ways that need no address at which Gofer can be reached."""

import base64
import hashlib
import secrets
import time
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from gofer.agent.mail.presets import Authority
from gofer.errors import GoferError

_FLOW_SECONDS = 900
_MARGIN_SECONDS = 120
_OTHER_WAY = " If your organization blocks signing in by a code, paste the address instead (--paste)."


@dataclass(frozen=True, repr=False)
class Grant:
    token_url: str
    client_id: str
    client_secret: str | None
    refresh_token: str = ""
    access_token: str = ""
    expires_at: float = 0

    @property
    def fresh(self) -> bool:
        return time.time() < self.expires_at - _MARGIN_SECONDS


@dataclass
class Flow:
    """A sign-in that the user has yet to finish, at `url`."""

    url: str
    code: str | None
    """What the user types there. If None, they paste back the address that they end up at."""
    interval: float
    expires_at: float
    client: Grant = field(repr=False)
    proof: dict[str, str] = field(repr=False)
    state: str = field(default="", repr=False)


async def begin(
    authority: Authority, user: str, client_id: str, client_secret: str | None, paste: bool = False, send: bool = False
) -> Flow:
    """With `paste`, no code is typed even where the authority has that way. With `send`, it asks for sending too."""
    scope = f"{authority.scope} {authority.send_scope * send}".strip()
    client = Grant(authority.token_url, client_id.strip(), (client_secret or "").strip() or None)
    if not client.client_id or (authority.needs_secret and not client.client_secret):
        raise GoferError(f"The client id or secret is missing. {authority.help}")
    if authority.device_url and not (paste and authority.consent_url):
        reply = await _post(authority.device_url, {"client_id": client.client_id, "scope": scope})
        if not {"device_code", "user_code", "verification_uri"} <= reply.keys():
            raise GoferError(f"The sign-in could not begin ({_why(reply, client)}). {authority.help}", "mail")
        proof = {"grant_type": "urn:ietf:params:oauth:grant-type:device_code", "device_code": reply["device_code"]}
        expires_at = time.time() + float(reply.get("expires_in", _FLOW_SECONDS))
        interval = float(reply.get("interval", 5))
        return Flow(reply["verification_uri"], reply["user_code"], interval, expires_at, client, proof)
    verifier, state = secrets.token_urlsafe(48), secrets.token_urlsafe(16)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    query = {
        "client_id": client.client_id, "redirect_uri": authority.redirect, "response_type": "code", "scope": scope,
        "code_challenge": challenge, "code_challenge_method": "S256", "state": state, "login_hint": user,
        **dict(authority.consent_query),
    }  # fmt: skip
    proof = {"grant_type": "authorization_code", "code_verifier": verifier, "redirect_uri": authority.redirect}
    url = f"{authority.consent_url}?{urlencode(query)}"
    return Flow(url, None, 0, time.time() + _FLOW_SECONDS, client, proof, state)


async def finish(flow: Flow, pasted: str = "") -> Grant | None:
    """None while the user has not yet typed the code."""
    if time.time() > flow.expires_at:
        raise GoferError("That sign-in has expired; start it again.")
    reply = await _token(flow.client, flow.proof if flow.code else flow.proof | {"code": _code(flow, pasted)})
    if reply.get("error") in ("authorization_pending", "slow_down"):
        flow.interval += 5 * (reply["error"] == "slow_down")
        return None
    if not {"access_token", "refresh_token"} <= reply.keys():
        why, other_way = _why(reply, flow.client), _OTHER_WAY * bool(flow.code)
        raise GoferError(f"The sign-in gave no lasting access ({why}); start it again.{other_way}", "mail")
    return _granted(flow.client, reply)


async def refreshed(grant: Grant) -> Grant:
    reply = await _token(grant, {"grant_type": "refresh_token", "refresh_token": grant.refresh_token})
    if "access_token" not in reply:
        raise GoferError(f"Its OAuth sign-in has ended ({_why(reply, grant)}); add the mailbox again.", "mail")
    return _granted(grant, reply)


def _code(flow: Flow, pasted: str) -> str:
    query = {name: values[0] for name, values in parse_qs(pasted.strip().partition("?")[2].partition("#")[0]).items()}
    if query.get("state") != flow.state:
        raise GoferError(
            f"Paste the whole address that this sign-in ended at; it starts with {flow.proof['redirect_uri']}."
        )
    if "code" not in query:
        raise GoferError(f"Access was not given ({query.get('error', 'no code')[:60]}); start the sign-in again.")
    return query["code"]


def _granted(grant: Grant, reply: dict[str, Any]) -> Grant:
    return replace(
        grant,
        access_token=reply["access_token"],
        refresh_token=reply.get("refresh_token") or grant.refresh_token,
        expires_at=time.time() + float(reply.get("expires_in", 3600)),
    )


async def _token(client: Grant, form: dict[str, str]) -> dict[str, Any]:
    secret = {"client_secret": client.client_secret} if client.client_secret else {}
    return await _post(client.token_url, {"client_id": client.client_id, **secret, **form})


async def _post(url: str, form: dict[str, str]) -> dict[str, Any]:
    import httpx2

    try:
        async with httpx2.AsyncClient(timeout=15) as client:
            response = await client.post(url, data=form)
        if response.status_code < 500 and response.status_code != 429 and isinstance(reply := response.json(), dict):
            return reply
        problem = f"HTTP {response.status_code}"
    except httpx2.HTTPError:
        problem = "it could not be reached"
    except ValueError:
        problem = "it was not what a sign-in server sends"
    raise GoferError(f"{urlsplit(url).hostname} gave no usable answer ({problem}); try again later.", "mail")


def _why(reply: dict[str, Any], grant: Grant) -> str:
    text = " ".join(f"{reply.get('error', 'no token')} {reply.get('error_description', '')}".split())
    for secret in filter(None, (grant.client_secret, grant.refresh_token, grant.access_token)):
        text = text.replace(secret, "…")
    return text[:200]
