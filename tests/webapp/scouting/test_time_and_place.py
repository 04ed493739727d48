from datetime import UTC, date, datetime

import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from tests.fixtures.work import jpeg

NOON = datetime(2024, 6, 1, 12, tzinfo=UTC)
PHONE = {"phone_time": NOON.isoformat(), "phone_latitude": 50.5, "phone_longitude": 10.5}


def tagged(time=None, offset=None, position=None):
    tags = Image.Exif()
    given = {Base.DateTimeOriginal: time, Base.OffsetTimeOriginal: offset}
    tags[IFD.Exif] = {tag: value for tag, value in given.items() if value}
    if position:
        north, east = ((float(degrees), 0.0, 0.0) for degrees in position)
        tags[IFD.GPSInfo] = {
            GPS.GPSLatitudeRef: "N",
            GPS.GPSLatitude: north,
            GPS.GPSLongitudeRef: "E",
            GPS.GPSLongitude: east,
        }
    return jpeg(exif=tags)


def test_the_photo_goes_before_the_phone(send, north):
    sent = send(tagged("2024:06:01 13:59:00", "+02:00", (50.25, 10.75)), **PHONE)
    assert (sent.taken_at, sent.time_source) == (NOON.replace(hour=11, minute=59), "photo")
    assert (sent.latitude, sent.longitude, sent.position_source, sent.field) == (50.25, 10.75, "photo", north)


@pytest.mark.parametrize("time", [None, "2024:06:01 15:00:00"])
def test_the_phone_speaks_for_a_photo_just_taken(send, north, time):
    sent = send(tagged(time), **PHONE)
    assert (sent.taken_at, sent.time_source, sent.position_source) == (NOON, "phone", "phone")
    assert sent.field == north


@pytest.mark.parametrize("older", [("2024:05:30 12:00:00",), ("2024:06:01 09:00:00", "+00:00")])
def test_the_phones_position_is_not_an_older_photos(send, north, older):
    sent = send(tagged(*older), **PHONE)
    assert (sent.latitude, sent.position_source, sent.field, sent.time_source) == (None, "", None, "photo")


def test_a_time_without_offset_is_the_farms(send, farm):
    farm.time_zone = "Pacific/Auckland"
    farm.save()
    sent = send(tagged("2024:06:02 00:00:00"))
    assert (sent.taken_at, sent.day) == (NOON, date(2024, 6, 2))


def test_a_wrong_clock_gives_way_to_the_time_of_sending(send):
    for sent in (send(tagged("2999:01:01 00:00:00")), send(phone_time="1970-01-01T00:00Z")):
        assert (sent.taken_at, sent.time_source) == (sent.created_at, "sent")


def test_a_boundary_overrules_habit_but_not_a_choice(send, farm, north):
    south, inside = farm.fields.create(name="South").pk, tagged(position=(50.5, 10.5))
    assert send(inside, field=south, habit=True).field == north
    assert send(inside, field=south).field_id == south
    assert send(tagged(position=(3, 3)), field=south, habit=True).field_id == south


def test_another_farms_boundary_is_never_used(send, neighbour, other_farm, north):
    sent = send(tagged(position=(50.5, 10.5)), by=neighbour, habit=True)
    assert (sent.farm, sent.field) == (other_farm, None)
