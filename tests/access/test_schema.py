"""The OpenAPI schema is valid, and requests that schemathesis makes from it give no 500.

THOROUGH=1 makes many more of them.
"""

import io
import os

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.access.table import CALLS
from tests.access.visitor import Visitor, rolled_back

EXAMPLES = 40 if os.environ.get("THOROUGH") else 4


def test_the_schema_is_valid_and_made_without_warnings(db):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=(schema := io.StringIO()))
    assert "/api/v1/observations/{id}/review/" in schema.getvalue()


@pytest.fixture
def application(db):
    """As in Django's test client, a request must leave the test's connection open."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def real_parameters(admin, operation):
    """Path parameters that lead to real rows, from the access table."""
    template = operation.path.split("/")
    for call in CALLS:
        parts = admin.address(call).partition("?")[0].split("/")
        if call.method == operation.method.upper() and len(parts) == len(template):
            pairs = list(zip(template, parts, strict=True))
            if all(name == part or name.startswith("{") for name, part in pairs):
                return {name.strip("{}"): part for name, part in pairs if name != part}
    raise LookupError(operation.label)


def fuzz(operation, admin):
    known = real_parameters(admin, operation)
    modes = [operation.as_strategy(mode, path_parameters=known) for mode in GenerationMode]
    takes_input = operation.query or operation.body

    @settings(
        max_examples=EXAMPLES if takes_input else 1,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(modes) if takes_input else modes[0])
    def gives_no_server_error(case):
        with rolled_back():
            response = case.call(headers=admin.bearer)
        assert response.status_code not in (401, 500), f"{operation.label} {case.query!a} {case.body!a}"

    gives_no_server_error()


def test_generated_requests_give_no_server_error(world, application, subtests):
    admin = Visitor(world, "admin")
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application)
    schema.config.generation.update(with_security_parameters=False)
    for result in schema.get_all_operations():
        with subtests.test(result.ok().label):
            fuzz(result.ok(), admin)
