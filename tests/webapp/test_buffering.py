import io
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.db import connections
from django.http import StreamingHttpResponse
from django.utils import translation

from webapp.accounts.models import ApiToken
from webapp.server.buffering import EXPORTS, Buffering
from webapp.server.request_bodies import SMALL_BYTES


def test_exports_speak_their_requests_language_and_give_their_place_back(rf, db):
    def application(environ, start_response):
        start_response("200 OK", [])
        words = (translation.get_language() for _ in range(2))
        return StreamingHttpResponse(words, headers={"Content-Language": "zh-hans"})

    buffering = Buffering(application)
    for _export in range(EXPORTS + 1):
        content = buffering(rf.get("/").environ, lambda *_: None)
        assert next(iter(content)) == b"zh-hans"
        content.close()


@pytest.mark.django_db(transaction=True)
def test_an_upload_stops_when_the_disk_fills_up_while_it_arrives(rf, scout, monkeypatch):
    full = shutil.disk_usage("/")._replace(free=4096)

    class FillsTheDisk(io.BytesIO):
        def read(self, size):
            monkeypatch.setattr(shutil, "disk_usage", lambda _folder: full)
            return super().read(size)

    token, body = ApiToken.objects.issue(user=scout, name="tests"), bytes(10 * SMALL_BYTES)
    request = rf.post("/api/v1/observations/", body, "text/plain", HTTP_AUTHORIZATION=f"Bearer {token}")
    source, statuses, buffering = FillsTheDisk(body), [], Buffering(WSGIHandler())
    buffering.threads = ThreadPoolExecutor(1)
    buffering(request.environ | {"wsgi.input": source}, lambda status, _: statuses.append(status))
    buffering.threads.submit(connections.close_all).result()
    assert (statuses, source.tell()) == (["507 Insufficient Storage"], SMALL_BYTES)
