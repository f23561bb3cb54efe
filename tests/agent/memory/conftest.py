import logging

import pytest

from gofer.models.encoder import MINILM
from tests.agent.memory.mind import encoder, minding


@pytest.fixture
async def mind(tmp_path, caplog):
    async with minding(tmp_path / "home") as opened:
        yield opened
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


@pytest.fixture
async def meaning(tmp_path):
    """A mind with the default embedding model."""
    encoder()
    async with minding(tmp_path / "meaning", MINILM) as opened:
        yield opened
