"""One-time codes from a seed, which is a base32 key or an otpauth link."""

import re
import warnings
from urllib.parse import parse_qs, urlsplit

import pyotp

from gofer.errors import GoferError


def key_of(seed: str) -> str:
    return parse_qs(urlsplit(seed).query).get("secret", [seed])[0] if seed.startswith("otpauth://") else seed


def current_code(seed: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of a short seed, which is the site's choice.
            generator = pyotp.parse_uri(_bare(seed)) if "://" in seed else pyotp.TOTP(re.sub(r"[\s-]", "", seed))
        if isinstance(generator, pyotp.TOTP) and generator.secret:
            return generator.now()
    except ValueError:
        pass
    raise GoferError("That is not a TOTP seed; give the base32 key or the otpauth://totp link that the site shows.")


def _bare(link: str) -> str:
    """Without its label and issuer. Real links often disagree on those, which pyotp refuses."""
    parts = urlsplit(link)
    kept = [pair for pair in parts.query.split("&") if pair.partition("=")[0] in ("secret", "digits", "period")]
    kept += [f"algorithm={name.upper()}" for name in parse_qs(parts.query).get("algorithm", [])]
    return f"{parts.scheme}://{parts.netloc}/key?{'&'.join(kept)}"
