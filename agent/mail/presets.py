"""The servers and sign-in settings of the big mail providers."""

from dataclasses import dataclass

from gofer.errors import GoferError


@dataclass(frozen=True)
class Authority:
    """Where OAuth tokens come from. At `device_url` the user types a code; from `consent_url` they paste one back."""

    token_url: str
    scope: str
    help: str
    device_url: str | None = None
    consent_url: str | None = None
    needs_secret: bool = False
    redirect: str = "http://127.0.0.1:47623"
    """Nothing listens there: the browser shows an error page, and the user copies its address."""
    consent_query: tuple[tuple[str, str], ...] = ()
    send_scope: str = ""


@dataclass(frozen=True)
class Preset:
    id: str
    label: str
    host: str
    domains: tuple[str, ...]
    help: str
    help_url: str
    authority: Authority | None = None
    takes_password: bool = True
    other_hosts: tuple[str, ...] = ()
    bare_user: bool = False
    """The user name is the address without its domain."""
    smtp: str = ""
    keeps_sent: bool = False
    """Its SMTP server files a copy in Sent by itself."""


_GOOGLE = Authority(
    token_url="https://oauth2.googleapis.com/token",
    consent_url="https://accounts.google.com/o/oauth2/v2/auth",
    scope="https://mail.google.com/",
    needs_secret=True,
    consent_query=(("access_type", "offline"), ("prompt", "consent")),
    help="In the Google Cloud console, make an OAuth client of the type Desktop app, and give its id and secret. "
    "Publish the app: while it is in testing, Google ends the sign-in after seven days.",
)
_MICROSOFT = Authority(
    token_url="https://login.microsoftonline.com/common/oauth2/v2.0/token",
    device_url="https://login.microsoftonline.com/common/oauth2/v2.0/devicecode",
    scope="https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
    consent_url="https://login.microsoftonline.com/common/oauth2/v2.0/authorize",
    redirect="http://localhost:47623",
    send_scope="https://outlook.office.com/SMTP.Send",
    help="In Microsoft Entra, register an app for any organization and personal accounts, with http://localhost as its "
    "redirect for mobile and desktop applications, and give its client id. A personal account first needs a directory, "
    "which signing up for Azure gives. To type a code instead of pasting an address, allow public client flows; an "
    "organization's security defaults block that way. In Outlook's settings, let apps use IMAP.",
)

PRESETS = [
    Preset(
        "gmail", "Gmail", "imap.gmail.com", ("gmail.com", "googlemail.com"),
        "Gmail wants an app password, not the account's own; turn on 2-Step Verification to get one.",
        "https://myaccount.google.com/apppasswords", _GOOGLE, other_hosts=("imap.googlemail.com",),
        smtp="smtps://smtp.gmail.com", keeps_sent=True,
    ),
    Preset(
        "outlook", "Outlook", "outlook.office365.com", ("outlook.com", "hotmail.com", "live.com", "msn.com"),
        "Outlook takes OAuth only, and no password of any kind; add it with a client id of your own.",
        "https://entra.microsoft.com/", _MICROSOFT, takes_password=False,
        other_hosts=("imap-mail.outlook.com", "outlook.office.com"),
        smtp="smtp://smtp.office365.com", keeps_sent=True,
    ),
    Preset(
        "icloud", "iCloud", "imap.mail.me.com", ("icloud.com", "me.com", "mac.com"),
        "iCloud wants an app password, which Apple calls app-specific, made under Sign-In and Security. "
        "If that is refused too, add imaps://YOUR-WHOLE-ADDRESS@imap.mail.me.com.",
        "https://account.apple.com/", bare_user=True, smtp="smtp://smtp.mail.me.com",
    ),
    Preset(
        "yahoo", "Yahoo", "imap.mail.yahoo.com", ("yahoo.com", "ymail.com"),
        "Yahoo wants an app password, made under Account Security.",
        "https://login.yahoo.com/account/security", other_hosts=("export.imap.mail.yahoo.com",),
        smtp="smtps://smtp.mail.yahoo.com",
    ),
    Preset(
        "fastmail", "Fastmail", "imap.fastmail.com", ("fastmail.com", "fastmail.fm"),
        "Fastmail wants an app password, made under Settings, Privacy & Security.",
        "https://app.fastmail.com/settings/security", smtp="smtps://smtp.fastmail.com",
    ),
    Preset(
        "naver", "Naver", "imap.naver.com", ("naver.com",),
        "Naver wants an app password, which needs 2-step verification, and IMAP turned on in its mail settings.",
        "https://mail.naver.com/", smtp="smtps://smtp.naver.com",
    ),
]  # fmt: skip


def preset_named(preset_id: str) -> Preset:
    if not (preset := next((preset for preset in PRESETS if preset.id == preset_id.lower()), None)):
        raise GoferError(f"There is no preset {preset_id[:40]!r}; there are: {', '.join(p.id for p in PRESETS)}.")
    return preset


def preset_for_address(address: str) -> Preset | None:
    domain = address.rpartition("@")[2].lower()
    return next((preset for preset in PRESETS if domain in preset.domains), None)


def preset_for_host(host: str) -> Preset | None:
    return next((preset for preset in PRESETS if host in (preset.host, *preset.other_hosts)), None)


def preset_for_smtp(host: str) -> Preset | None:
    return next((preset for preset in PRESETS if preset.smtp.partition("://")[2] == host), None)
