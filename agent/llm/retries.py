"""How long a failing model is tried. A busy one gets minutes, since nobody is looking at the phone to say continue."""

from collections.abc import Awaitable, Callable

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from gofer.agent.llm.types import BusyError, TemporaryError

PATIENCE_S = 600
_TRIES = 5
_LONGEST_PAUSE_S = 30


def pause_after(error: TemporaryError, tries: int, waited_s: float, patient: bool) -> float | None:
    """None means giving up."""
    pause = error.retry_after or min(0.25 * 2.0**tries, _LONGEST_PAUSE_S)
    may_go_on = tries < _TRIES or (patient and isinstance(error, BusyError))
    return pause if may_go_on and waited_s + pause <= PATIENCE_S else None


def attempts(tell: Callable[[str], Awaitable[object]] | None = None) -> AsyncRetrying:
    """Only a call that can `tell` the user why it waits is patient."""
    told: set[str] = set()

    def failure(attempt: RetryCallState) -> TemporaryError:
        error = attempt.outcome and attempt.outcome.exception()
        assert isinstance(error, TemporaryError)
        return error

    def pause(attempt: RetryCallState) -> float | None:
        return pause_after(failure(attempt), attempt.attempt_number, attempt.idle_for, patient=tell is not None)

    async def say_why(attempt: RetryCallState) -> None:
        text = "The call to the model failed; trying again."
        if isinstance(failure(attempt), BusyError):
            text = (
                f"The model is busy. Gofer keeps trying for up to {PATIENCE_S // 60} minutes; you need not wait here."
            )
        if tell and text not in told:
            told.add(text)
            await tell(text)

    return AsyncRetrying(
        retry=retry_if_exception_type(TemporaryError),
        wait=lambda attempt: pause(attempt) or 0,
        stop=lambda attempt: pause(attempt) is None,
        before_sleep=say_why,
        reraise=True,
    )
