from datetime import timedelta

import pytest

from tests.access.world import World


@pytest.fixture
def world(db, own_files, settings, monkeypatch):
    settings.API_RATE = 10**9
    # No worker runs here, so a prediction need not wait for one.
    monkeypatch.setattr("webapp.scouting.predicting.WAIT", timedelta(0))
    return World()
