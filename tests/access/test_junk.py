"""Each value of each sound request is replaced by junk in turn. No answer may be a 500.

A seeded part of the junk is sent; THOROUGH=1 sends all of it.
"""

import os
import random
import re
import traceback
from unittest.mock import patch
from urllib.parse import parse_qsl, quote, urlencode

import pytest
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict

from tests.access.table import CALLS
from tests.access.visitor import Visitor, files_in

SHARE = 1 if os.environ.get("THOROUGH") else 0.04
NUMBERS = ["-1", "9" * 19, "9" * 5000, "NaN", "1e999", "²"]
TIMES = ["0001-01-01", "9999-12-31", "0001-01-01T00:00+14:00", "9999-12-31T23:59-12:00"]
TEXTS = [*NUMBERS, *TIMES, "", "a\0b", "a\ud800", "%s {0}\r\n//[", "[" * 5000]
VALUES = [None, True, 0, 10**19, 10**400, 1e308, [], [None], [[1]], [10**30], {"a\0": {"type": []}}]
DOCUMENTS = [b"[]", b"null", b'"a"', b"7", b"{", b"\xff", b"[" * 10**5, b'{"a":' * 900 + b"1" + b"}" * 900]
HEADERS = ["Authorization", "Content-Type", "Referer", "HX-Current-URL", "Accept-Language"]
HEADER_TEXTS = ["http://[", "Bearer \xff", "application/json; charset=rot13", "multipart/form-data", "\xff"]


def names_read(visitor, call):
    """The names that a request's query and form are asked for."""
    asked = []

    def noting(method):
        def read(data, name, *rest, **options):
            asked.append((data, name))
            return getattr(MultiValueDict, method)(data, name, *rest, **options)

        return patch.object(QueryDict, method, read)

    with noting("__getitem__"), noting("getlist"):
        request = visitor.make(call).response.wsgi_request
    in_form = {name for data, name in asked if data is not request.GET and call.method != "GET"}
    return sorted({name for data, name in asked if data is request.GET or call.method == "GET"}), in_form


def json_names(visitor, call):
    """The fields that the schema gives the call's body."""
    path = visitor.address(call).partition("?")[0]
    for template, operations in visitor.schema["paths"].items():
        if re.fullmatch(re.sub(r"{\w+}", "[^/]+", template), path):
            body = str(operations.get(call.method.lower(), {}).get("requestBody"))
            for name in re.findall(r"schemas/(\w+)", body):
                yield from visitor.schema["components"]["schemas"][name].get("properties", ())


def spoilt(visitor, call):
    """Yields an address, a body and headers."""
    address, body = visitor.address(call), visitor.body(call)
    path, _, query = address.partition("?")
    in_query, in_body = names_read(visitor, call)
    for name in in_query:
        for text in TEXTS:
            changed = urlencode(dict(parse_qsl(query)) | {name: text}, errors="surrogatepass")
            yield f"{path}?{changed}", body, {}
    for part in re.finditer(r"(?<=/)([0-9a-f-]+|beans)(?=/)", path):
        for text in ("0", "9" * 19, "9" * 5000, "a\0", "-" * 36, "²"):
            yield path[: part.start()] + quote(text) + path[part.end() :], body, {}
    if call.method in ("GET", "DELETE") or isinstance(body, bytes):
        return
    is_json = call.is_api and not files_in(body)
    texts = [text for text in TEXTS if not files_in(body) or "\ud800" not in text]
    for name in sorted({*body, *in_body, *json_names(visitor, call)} - {"csrfmiddlewaretoken"}):
        for value in texts + VALUES if is_json else texts:
            yield address, body | {name: value}, {}
    if is_json and body:
        yield from ((address, document, {}) for document in DOCUMENTS)


def crash(visitor, method, address, body, headers):
    try:
        status = visitor.send(method, address, body, **headers).status
    except Exception as error:
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "/webapp/" in frame.filename]
        return f"{error!r:.100} at {ours[-1].filename}:{ours[-1].lineno}" if ours else repr(error)
    return status == 500


@pytest.mark.parametrize("part", ["pages", "api"])
def test_junk_gives_no_server_error(world, part):
    visitors = {person: Visitor(world, person) for person in ("admin", "scout")}
    schema, draw, faults = (
        visitors["admin"].send("GET", "/api/v1/schema/").response.data,
        random.Random(0),
        [],
    )
    for call in (call for call in CALLS if call.is_api == (part == "api") and "schema" not in call.path):
        visitor = visitors["admin" if call.lets_in("admin") else "scout"]
        visitor.schema = schema
        for address, body, headers in spoilt(visitor, call):
            if draw.random() < SHARE and (fault := crash(visitor, call.method, address, body, headers)):
                changed = (
                    body
                    if isinstance(body, bytes)
                    else [(k, v) for k, v in body.items() if v is not visitor.body(call).get(k, ...)]
                )
                faults.append(f"{fault} | {call.method} {address:.80} {changed!a:.60}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("person", ["anonymous", "admin"])
def test_junk_in_headers_gives_no_server_error(world, person):
    visitor = Visitor(world, person)
    addresses = ["/sign-in/", "/subjects/beans/health/check/", "/api/v1/subjects/", "/metrics"]
    faults = [
        f"{fault} | {address} {name}: {text!a}"
        for address in addresses
        for name in HEADERS
        for text in HEADER_TEXTS
        if (fault := crash(visitor, "POST", address, {"name": "Oats"}, {name: text}))
    ]
    assert not faults, "\n".join(faults)
