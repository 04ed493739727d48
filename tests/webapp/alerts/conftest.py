from datetime import timedelta

import pytest
from django.utils import timezone

from tests.fixtures.cases import bean_subject, make_case, notices
from webapp.alerts.scan import raise_alerts
from webapp.fields.visits import record_visit


@pytest.fixture
def subject(db):
    return bean_subject()


@pytest.fixture
def field(farm):
    return farm.fields.create(name="North")


@pytest.fixture
def seen(subject, scout, field):
    def case(answer="rust", days_ago=0, **fields):
        taken_at = timezone.now() - timedelta(days_ago)
        return make_case(
            subject, scout, answer, **{"photos": 0, "field": field, "taken_at": taken_at} | fields
        )

    return case


@pytest.fixture
def visit(subject, scout, field):
    def count(affected, days_ago=0, name="rust", inspected=1000):
        day, counts = timezone.localdate() - timedelta(days_ago), {subject.label_named(name): affected}
        facts = {"scout": scout, "field": field, "subject": subject, "day": day, "inspected": inspected}
        return record_visit(**facts, affected=counts)[0]

    return count


@pytest.fixture
def news(admin):
    """news() scans twice and returns what an admin has been told since the last call."""

    def scan():
        raise_alerts()
        raise_alerts()
        told = notices(admin)
        admin.notices.all().delete()
        return told

    return scan
