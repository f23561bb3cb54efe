import asyncio

import pytest

from gofer.browser_tools.steps import time_limit


@pytest.fixture
async def hurried(visitor, monkeypatch):
    await visitor.open("<form method=post action=/pay><input type=password aria-label=PIN><button>Pay</button></form>")
    monkeypatch.setattr(time_limit, "STEP_S", 4)
    return visitor


async def test_a_step_is_given_up_at_its_limit_and_the_next_one_works(hurried):
    assert "given up after 4 s" in await hurried.fails(("wait", "20s"))
    await hurried.do(("fill", "PIN", "1"))


async def test_waiting_for_the_user_does_not_count(hurried):
    async def slowly(*_):
        await asyncio.sleep(4.5)

    hurried.host.on_approve = hurried.host.typed_password = slowly
    await hurried.do(("fill", "PIN", "1"), ("click", "Pay"))
    assert len(hurried.host.approvals) == len(hurried.site.writes) == 1
