import uuid

import pytest

from tests.fixtures.network import relay_to
from tests.fixtures.people import make_user
from tests.fixtures.work import upload
from webapp.accounts.models import Role
from webapp.scouting.models import Observation
from webapp.subjects.models import Subject


@pytest.fixture
def subject(db):
    return Subject.objects.create(name="Beans", slug="beans")


@pytest.fixture
def network(live_server):
    """Its port is new, so each test has an origin whose storage is empty."""
    with relay_to(live_server.thread.host, live_server.thread.port) as relay:
        yield relay


@pytest.fixture
def teammate(farm):
    return make_user("teammate", Role.SCOUT, farm)


@pytest.fixture
def north(farm):
    """A field from 10° to 11° east and from 50° to 51° north."""
    ring = [[10, 50], [11, 50], [11, 51], [10, 51], [10, 50]]
    return farm.fields.create(name="North", boundary={"type": "Polygon", "coordinates": [ring]})


@pytest.fixture
def post(api, scout, subject):
    """post(*contents, **fields) sends an observation through the API and returns the response."""

    def sent(*contents, by=scout, **fields):
        photos = [upload(number, content) for number, content in enumerate(contents or [None])]
        form = {"id": uuid.uuid4(), "subject": subject.slug, "photos": photos} | fields
        return api(by).post("/api/v1/observations/", form)

    return sent


@pytest.fixture
def send(post):
    """As `post`, but returns the observation."""

    def stored(*contents, **fields):
        response = post(*contents, **fields)
        assert response.status_code == 201, response.json()
        return Observation.objects.get(pk=response.json()["id"])

    return stored
