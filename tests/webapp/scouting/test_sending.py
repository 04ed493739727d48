import io
import uuid
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from PIL import Image

from tests.fixtures.models import make_model
from tests.fixtures.work import jpeg, upload
from webapp.jobs.models import Job
from webapp.photos.models import Photo
from webapp.scouting import observations
from webapp.scouting.models import Observation
from webapp.scouting.observations import create_observation, sender_key

LIST = "/api/v1/observations/"


def test_a_repeat_is_acknowledged_and_stores_nothing(post, subject, north):
    make_model(subject)
    form = {"id": uuid.uuid4(), "note": "Près du puits", "field": north.pk}
    first = post(jpeg(1), jpeg(2), **form)
    north.delete()
    again = post(jpeg(1), jpeg(2), **form)
    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json()["photos"] == first.json()["photos"]
    assert again.json().items() >= {"note": "Près du puits", "diagnosis": None, "review": None}.items()
    assert (Observation.objects.count(), Photo.objects.count(), Job.objects.count()) == (1, 2, 1)


def test_racing_repeats_store_one(transactional_db, scout, subject, monkeypatch):
    make_model(subject)
    pk, together, read = uuid.uuid4(), Barrier(4), observations.read_photos
    monkeypatch.setattr(observations, "read_photos", lambda files: (together.wait(30), read(files))[1])

    def attempt(_):
        try:
            return create_observation(scout=scout, subject=subject, files=[upload()], id=pk)[1]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(attempt, range(4))) == [False, False, False, True]
    assert (Observation.objects.get().photos.count(), Job.objects.count()) == (1, 1)


def test_someone_elses_id_tells_nothing_even_once_deleted(api, post, send, scout, teammate, neighbour):
    pk = send(note="secret").pk
    answers = [post(id=pk, by=teammate), post(id=pk, by=neighbour)]
    api(scout).delete(f"{LIST}{pk}/")
    answers.append(post(id=pk, by=neighbour))
    assert {(each.status_code, each.content) for each in answers} == {(409, answers[0].content)}
    assert list(answers[0].json()) == ["detail"]


def test_a_repeat_does_not_revive_what_was_deleted(api, post, send, scout):
    pk = send().pk
    assert api(scout).delete(f"{LIST}{pk}/").status_code == 204
    assert post(id=pk).status_code == 410
    assert not Observation.objects.exists()


@pytest.mark.parametrize("kind", ["observations", "visits"])
def test_it_is_never_stored_under_another_name(api, scout, teammate, subject, north, kind):
    subject.label_named("rust")

    def status(user):
        both = {"id": uuid.uuid4(), "subject": "beans", "field": north.pk}
        body = both | {"photos": [upload()], "day": "2024-06-03", "inspected": 5, "affected.rust": 1}
        return api(user).post(f"/api/v1/{kind}/", body, headers={"X-Sender": sender_key(scout)}).status_code

    assert (status(teammate), status(scout)) == (403, 201)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"<html>", "not a photo"), (jpeg()[:900], "cut short")]
)
def test_a_bad_photo_is_named_and_nothing_is_stored(post, settings, content, cause):
    response = post(jpeg(), content)
    assert response.status_code == 400
    assert response.json()["detail"].startswith("1.jpg: ") and cause in response.json()["detail"]
    assert not Observation.objects.exists() and not Photo.objects.exists()
    assert not list(settings.MEDIA_ROOT.iterdir())


def test_bad_values_are_refused(post, other_farm):
    theirs = other_farm.fields.create(name="Theirs")
    for fields in [
        *({"id": "7"}, {"id": ""}, {"subject": "none"}, {"subject": "a\0"}, {"note": "a\0"}),
        *({"photos": []}, {"photos": "text"}, {"photos": [upload(seed) for seed in range(6)]}),
        *({"farm": other_farm.pk}, {"field": theirs.pk}, {"farm": 10**30}, {"field": "x"}),
        *({"severity": "nan"}, {"severity": 101}, {"severity_class": 13}, {"growth_stage": -1}),
        *({"latitude": 1}, {"latitude": "nan", "longitude": 1}, {"latitude": 91, "longitude": 1}),
        *({"taken_at": "0001-01-01T00:00Z"}, {"taken_at": "9999-12-31T23:59-12:00"}),
    ]:
        assert post(**fields).status_code == 400, fields
    assert not Observation.objects.exists()


def test_the_farm_is_needed_only_from_someone_with_several(post, scout, farm, other_farm):
    assert post().json()["farm"] == farm.pk
    scout.farms.add(other_farm)
    assert "several farms" in post().json()["detail"]
    assert post(farm=other_farm.pk).json()["farm"] == other_farm.pk


def test_an_upload_cut_short_anywhere_stores_nothing(api, scout, subject):
    form = {"id": uuid.uuid4(), "subject": "beans", "photos": [upload(1), upload(2)], "note": "the end"}
    body, client = encode_multipart(BOUNDARY, form), api(scout)
    for cut in (*range(1, len(body), 211), len(body) - 30):
        arrived = {"wsgi.input": io.BytesIO(body[:cut])}
        assert client.generic("POST", LIST, body, MULTIPART_CONTENT, **arrived).status_code in (400, 408)
    assert not Observation.objects.exists()
    assert len(client.generic("POST", LIST, body, MULTIPART_CONTENT).json()["photos"]) == 2


def test_a_card_sent_twice_adds_nothing(post, teammate):
    first = post(jpeg(1), bulk=True).json()["id"]
    again = post(jpeg(1), bulk=True)
    assert (again.status_code, again.json()["id"]) == (200, first)
    assert post(jpeg(1), bulk=True, by=teammate).status_code == 201
    assert post(jpeg(1)).status_code == 201


def test_photos_are_for_the_farm_alone(api, web, client, post, scout, teammate, neighbour):
    buffer = io.BytesIO()
    Image.new("RGB", (80, 60), "green").save(buffer, "PNG")
    sent = post(buffer.getvalue()).json()
    [photo] = sent["photos"]
    assert photo["url"].startswith("http://testserver/")
    assert Image.open(io.BytesIO(web(teammate).get(photo["url"]).getvalue())).format == "JPEG"
    assert api(scout).get(photo["original_url"]).getvalue() == buffer.getvalue()
    for address in (photo["url"], photo["original_url"], photo["thumbnail_url"], f"{LIST}{sent['id']}/"):
        assert api(neighbour).get(address).status_code == 404
        assert client.get(address).status_code == 401
    assert api(neighbour).get(LIST).json()["results"] == []
