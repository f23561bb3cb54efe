"""What tests need from outside the repository."""

import os
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / ".cache"


def need(present, reason):
    """Skip where a user's clone lacks something. CI lacks nothing, so there it is a failure."""
    if not present:
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)


def wait_for_applications():
    """.ci/run holds this lock while it installs them, beside the tests that need none."""
    with FileLock(CACHE / "applications.lock"):
        pass


def shared(path):
    found = ROOT.parent / "shared" / path
    need(found.exists(), f"../shared/{path} is not beside this clone")
    return found
