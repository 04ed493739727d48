from functools import partial

import pytest

from tests.fixtures.cases import bean_subject, make_case
from tests.fixtures.people import make_user
from webapp.accounts.models import Role


@pytest.fixture
def subject(db):
    return bean_subject()


@pytest.fixture
def new_case(subject, scout):
    return partial(make_case, subject, scout)


@pytest.fixture
def colleague(db):
    return make_user("colleague", Role.AGRONOMIST)


@pytest.fixture
def outsider(other_farm):
    return make_user("outsider", Role.AGRONOMIST, other_farm, all_farms=False)


@pytest.fixture
def review(api, agronomist):
    """review(case, **json) posts a decision and returns the response."""

    def post(case, by=agronomist, **content):
        return api(by).post(f"/api/v1/observations/{case.pk}/review/", content, format="json")

    return post
