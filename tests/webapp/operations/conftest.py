import pytest

from tests.fixtures.models import make_model
from tests.fixtures.work import upload
from webapp.scouting.observations import create_observation
from webapp.subjects.models import Subject


@pytest.fixture
def subject(db):
    made = Subject.objects.create(name="Beans", slug="beans")
    make_model(made)
    return made


@pytest.fixture
def observe(subject):
    """observe(scout, *seeds) is an observation with a photo for each seed."""

    def sent(scout, *seeds, **details):
        return create_observation(scout=scout, subject=subject, files=list(map(upload, seeds)), **details)[0]

    return sent
