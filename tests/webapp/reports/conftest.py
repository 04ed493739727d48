import pytest

from tests.fixtures.records import Records


@pytest.fixture
def records(farm, scout):
    return Records(farm, scout)
