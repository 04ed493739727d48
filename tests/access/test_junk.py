"""Values of sound requests are replaced by junk. No answer may be a 500.

A seeded part of the junk is sent; THOROUGH=1 sends all of it.
"""

import os
import random
import re
from unittest.mock import patch
from urllib.parse import parse_qsl, quote, urlencode

import pytest
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict

from tests.access.table import CALLS
from tests.access.visitor import Visitor, files_in

SHARE = 1 if os.environ.get("THOROUGH") else 0.04
TEXTS = ["", "-1", "9" * 19, "NaN", "a\0b", "%s {0}\r\n" + "[" * 5000]
TIMES = ["0001-01-01", "9999-12-31", "0001-01-01T00:00+14:00", "9999-12-31T23:59-12:00"]
RARE_TEXTS = ["9" * 5000, "1e999", "²", "a\ud800"]
VALUES = [None, True, 2**63 - 1, [], [None], [[1]], {"type": []}]
DOCUMENTS = [b"[]", b"null", b"{", b"\xff", b"[" * 10**5, b'{"a":' * 900 + b"1" + b"}" * 900]
HEADERS = ["Authorization", "Content-Type", "Referer", "HX-Current-URL", "Accept-Language"]
HEADER_TEXTS = ["http://[", "Bearer \xff", "application/json; charset=rot13", "multipart/form-data"]


def names_read(visitor, call):
    """The names that the view asks the query for, and those that it asks the form for."""
    asked = []

    def noting(method):
        def read(data, name, *rest, **options):
            asked.append((data, name))
            return getattr(MultiValueDict, method)(data, name, *rest, **options)

        return patch.object(QueryDict, method, read)

    with noting("__getitem__"), noting("getlist"):
        request = visitor.make(call).response.wsgi_request
    in_query = {name for data, name in asked if data is request.GET or call.method == "GET"}
    return in_query, {name for _data, name in asked} - in_query - {"csrfmiddlewaretoken"}


def names_in_schema(schema, method, path):
    for template, operations in schema["paths"].items():
        if re.fullmatch(re.sub(r"{\w+}", "[^/]+", template), path):
            body = str(operations.get(method.lower(), {}).get("requestBody"))
            for name in re.findall(r"schemas/(\w+)", body):
                yield from schema["components"]["schemas"][name].get("properties", ())


def changes(names, values=(), rare=RARE_TEXTS):
    """One name at a time, so that the rest of the request passes its checks; then all of them at once."""
    for name in sorted(names):
        times = TIMES if re.search("day|at$|time$|since|until", name) else []
        yield from ({name: value} for value in (*TEXTS, *times, *values))
    yield from (dict.fromkeys(names, text) for text in rare if names)


def spoilt(visitor, call, schema):
    """Yields addresses and bodies."""
    address, body = visitor.address(call), visitor.body(call)
    path, _, query = address.partition("?")
    in_query, in_form = names_read(visitor, call)
    for change in changes(in_query):
        yield f"{path}?{urlencode(dict(parse_qsl(query)) | change, errors='surrogatepass')}", body
    for part in re.finditer(r"(?<=/)([0-9]+|[0-9a-f-]{36})(?=/)", path):
        for text in ("9" * 30, "a\0", "-" * 36):
            yield path[: part.start()] + quote(text) + path[part.end() :], body
    if call.method in ("GET", "DELETE", "PUT"):
        return
    names = {*body, *in_form, *names_in_schema(schema, call.method, path)}
    if files_in(body):
        yield from ((address, body | change) for change in changes(names, rare=RARE_TEXTS[:-1]))
    else:
        yield from ((address, body | change) for change in changes(names, VALUES if call.is_api else ()))
        yield from ((address, document) for document in DOCUMENTS if call.is_api and body)


@pytest.mark.parametrize("part", ["pages", "api"])
def test_junk_gives_no_server_error(world, part, subtests):
    admin, scout, draw = Visitor(world, "admin"), Visitor(world, "scout"), random.Random(0)
    schema = admin.send("GET", "/api/v1/schema/").response.data
    for call in (call for call in CALLS if call.is_api == (part == "api") and "schema" not in call.path):
        visitor = admin if call.lets_in("admin") else scout
        for address, body in spoilt(visitor, call, schema):
            if draw.random() < SHARE:
                with subtests.test(f"{call.method} {address:.100} {body!a:.300}"):
                    assert visitor.send(call.method, address, body).status != 500


@pytest.mark.parametrize("person", ["anonymous", "admin"])
def test_junk_in_headers_gives_no_server_error(world, person):
    visitor = Visitor(world, person)
    for address in ("/sign-in/", "/subjects/beans/health/check/", "/api/v1/subjects/"):
        for headers in ({name: text} for name in HEADERS for text in HEADER_TEXTS):
            assert visitor.send("POST", address, {"name": "Oats"}, **headers).status != 500


@pytest.mark.parametrize(
    "note", [b'"\\u0000"', b'{"\\ud800": 1}', b"1e999", b"9" * 19, b"[" * 32 + b"]" * 32]
)
def test_json_that_cannot_be_stored_is_refused_wherever_it_stands(admin, api, note):
    body = b'{"name": "Oats", "unknown": %s}' % note
    assert api(admin).post("/api/v1/subjects/", body, content_type="application/json").status_code == 400


def test_json_over_the_size_limit_is_refused(admin, api):
    body = {"name": "Oats", "unknown": "x" * 3 * 10**6}
    answer = api(admin).post("/api/v1/subjects/", body, format="json")
    assert (answer.status_code, list(answer.json())) == (400, ["detail"])


def test_a_farm_id_too_large_for_the_database_is_a_form_error(admin, web):
    for address in ("/people/invite/", f"/people/{admin.pk}/"):
        page = web(admin).post(address, {"name": "Guest", "role": "admin", "farms": "9" * 19})
        assert list(page.context["form"].errors) == ["farms"]
