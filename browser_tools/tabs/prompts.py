"""What is said when page/prompts.js has declined one of the browser's own prompts."""

from gofer.browser_tools.page.script import CHANNEL

_DECLINED = {
    "passkey": "The page asked for a passkey. Gofer has none and declined; the site may offer another way to go on.",
    "app": "The page asked to open another app, which Gofer's browser cannot do.",
    "screen": "The page asked to record the screen, and Gofer declined.",
}


def declined_prompt(alert: str) -> str | None:
    """None for an alert of the page's own."""
    channel, _, what = alert.partition(" ")
    return _DECLINED.get(what) if channel == CHANNEL else None
