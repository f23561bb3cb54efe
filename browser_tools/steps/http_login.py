"""A page behind HTTP authentication is loaded again with each stored login of its origin, then with the user's."""

from collections.abc import Awaitable, Callable
from typing import Any

from gofer.browser_tools.steps.context import StepContext
from gofer.errors import GoferError
from gofer.urls import origin_of

_MOST_TRIES = 6


async def with_login(context: StepContext, load: Callable[[], Awaitable[dict[str, Any]]]) -> dict[str, Any]:
    challenges, refused = context.tab.challenges, list[tuple[str, str]]()
    challenges.unmet = None
    answer = await load()
    # A frame's challenge is not the page's.
    while (origin := challenges.unmet) and origin == origin_of(context.tab.asked_for):
        if len(refused) == _MOST_TRIES or not (login := await context.host.http_login(origin, refused)):
            taken = "took none that was tried" if refused else "none was given"
            raise GoferError(
                f"{origin} answered with HTTP 401: it wants a user name and password, and {taken}.", "site"
            )
        challenges.unmet = None
        challenges.offer(origin, *login)
        try:
            answer = await load()
        finally:
            challenges.withdraw()
        refused.append(login)
    return answer


async def load_again_with_login(context: StepContext) -> bool:
    """For a page that a click has led to. False if it wants no login, or if it answered a form."""
    tab, url = context.tab, context.tab.asked_for
    if tab.status != 401 or not tab.challenges.unmet or tab.challenges.unmet_get != url:
        return False
    # Another site's link must not choose where a stored login is used.
    await context.admit(url, "sign in to", {"Address": url})
    wire = await tab.wire()
    await with_login(context, lambda: tab.send(wire, "Page.navigate", {"url": url}))
    return True
