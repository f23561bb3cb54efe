"""HTTP authentication. The browser's own prompt never opens: a challenge is answered here, or cancelled."""

from typing import Any

from gofer.urls import origin_of


class Challenges:
    def __init__(self) -> None:
        self.unmet: str | None = None
        """The origin of the last challenge that was cancelled."""
        self.unmet_get: str | None = None
        """Its address, if a GET asked for that, so that it can be loaded again."""
        self._offered: dict[str, tuple[str, str]] = {}

    def offer(self, origin: str, user: str, password: str) -> None:
        """It is given once. If the site takes it, the browser goes on sending it to that origin by itself."""
        self._offered = {origin: (user, password)}

    def withdraw(self) -> None:
        self._offered = {}

    def answer(self, event: dict[str, Any]) -> dict[str, Any]:
        """The arguments of `Fetch.continueWithAuth` for a `Fetch.authRequired`."""
        challenge, response = event["authChallenge"], {"response": "CancelAuth"}
        origin = origin_of(challenge["origin"]) if challenge.get("source") != "Proxy" else None
        if login := self._offered.pop(origin or "", None):
            response = {"response": "ProvideCredentials", "username": login[0], "password": login[1]}
        else:
            self.unmet = origin
            self.unmet_get = event["request"]["url"] if event["request"]["method"] == "GET" else None
        return {"requestId": event["requestId"], "authChallengeResponse": response}
