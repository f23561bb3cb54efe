import random

import pytest

from benchmarks.watch_kills import killed_while_firing
from tests.support.stage import staged


@pytest.mark.slow
def test_a_kill_as_a_watch_fires_loses_nothing_and_repeats_nothing(tmp_path):
    rng = random.Random(2)
    with staged(tmp_path, watch_floor_s=0.2) as stage:
        for _ in range(2):
            killed_while_firing(stage, rng)
        assert len(stage.gofer.api.get("/api/watches").json()["watches"]) == 2
