"""Gives each test a workshop."""

import platform

import pytest
from tests.support.environment import BUILD, lacking, recorder

from .workshop import Workshop


@pytest.fixture
def workshop(tmp_path):
    if platform.machine() != "x86_64":
        lacking("an x86-64 machine")
    recorder()
    with Workshop(tmp_path, BUILD / "perfmill", lacking) as opened:
        yield opened
    # pytest keeps the folders of its last runs, and stack dumps are large.
    opened.recording.unlink(missing_ok=True)
