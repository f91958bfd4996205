"""Programs from outside Python that some tests need."""

import os
import shutil
from typing import NoReturn

import pytest


def find_tool(*names: str) -> str:
    """The first that is on PATH. Without any the test is skipped, except in CI, where that would hide it."""
    for name in names:
        if path := shutil.which(name):
            return path
    return missing_tool(names[0])


def missing_tool(name: str) -> NoReturn:
    reason = f"{name} is missing; .ci/install-tools installs it"
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)
