"""Makes requests as one person, and takes back whatever they change."""

import io
import json
import re
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit

from django.core.files import File
from django.db import connection, transaction
from django.http import HttpResponseBase
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import resolve
from django.utils import timezone
from pypdf import PdfReader

from tests.access.bodies import bodies
from webapp.accounts.models import ApiToken

WRITE = re.compile(r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "(\w+)"')


@contextmanager
def rolled_back():
    """Yields the tables that are written to meanwhile, sessions aside."""
    written = set()

    def note(execute, sql, *arguments):
        if (write := WRITE.match(sql)) and write[1] != "django_session":
            written.add(write[1])
        return execute(sql, *arguments)

    with transaction.atomic(), connection.execute_wrapper(note):
        yield written
        transaction.set_rollback(True)


@dataclass
class Answer:
    response: HttpResponseBase
    content: bytes
    written: set[str]

    @property
    def status(self):
        """A page's way of saying 401 is to lead to the sign-in form."""
        is_turned_away = self.response.get("Location", "").startswith("/sign-in/?next=")
        return 401 if is_turned_away else self.response.status_code

    @property
    def text(self):
        """With the headers, and with archives, workbooks and PDFs opened."""
        content = self.content
        if content.startswith(b"%PDF"):
            content = "".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages).encode()
        elif content.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
        return (self.response.serialize_headers() + content).decode(errors="replace")


def files_in(body):
    values = (each for value in body.values() for each in (value if isinstance(value, list) else [value]))
    return [value for value in values if isinstance(value, File)]


def encoded(body, as_json):
    if isinstance(body, bytes):
        return body, "application/json" if as_json else "application/x-www-form-urlencoded"
    if files := files_in(body):
        for file in files:
            file.seek(0)
        return encode_multipart(BOUNDARY, body), MULTIPART_CONTENT
    text = json.dumps(body) if as_json else urlencode(body, doseq=True, errors="surrogatepass")
    return encoded(text.encode(), as_json)


class Visitor:
    """Uses a token for the API, and a session for pages."""

    def __init__(self, world, person):
        self.world, self.client, self.bodies, self.bearer = world, Client(), bodies(world), {}
        if user := world.people.get(person):
            self.client.force_login(user, "django.contrib.auth.backends.ModelBackend")
            token = ApiToken.objects.issue(user=user, name="tests", used_on=timezone.localdate())
            self.bearer = {"Authorization": f"Bearer {token}"}
        self.cookies = {name: cookie.value for name, cookie in self.client.cookies.items()}

    def address(self, call):
        return call.path.format_map(self.world.ids)

    def route(self, call):
        return resolve(urlsplit(self.address(call)).path)

    def body(self, call):
        return {} if call.method in ("GET", "DELETE") else self.bodies.get(self.route(call).view_name, {})

    def make(self, call):
        return self.send(call.method, self.address(call), self.body(call))

    def send(self, method, address, body=b"", **headers):
        is_api = address.startswith("/api/")
        self.client.cookies = SimpleCookie({} if is_api else self.cookies)
        headers = (self.bearer if is_api else {}) | headers
        with rolled_back() as written:
            response = self.client.generic(method, address, *encoded(body or b"", is_api), headers=headers)
            return Answer(response, response.getvalue(), written)
