"""Phones whose clocks are wrong."""

import os
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import IFD, Base
from playwright.sync_api import expect

from tests.fixtures.browser import PHONE
from tests.fixtures.work import jpeg, upload
from webapp.fields.phone_clock import Clock
from webapp.scouting.models import Observation

RIGHT, RESET, AHEAD = timedelta(), timedelta(days=4400), timedelta(days=-900)
HOUR = timedelta(hours=1)
ages = st.timedeltas(timedelta(), timedelta(days=60))
offsets = st.sampled_from([RIGHT, RESET, AHEAD])


def taken(moment):
    tags = Image.Exif()
    tags[IFD.Exif] = {Base.DateTimeOriginal: f"{moment:%Y:%m:%d %H:%M:%S}", Base.OffsetTimeOriginal: "+00:00"}
    return jpeg(exif=tags)


def about(moment, expected):
    return abs(moment - expected) < HOUR / 2


@pytest.fixture
def post_from(api, scout, subject):
    def post(offset, content, **fields):
        form = {"id": uuid.uuid4(), "subject": "beans", "photos": [upload(0, content)], **fields}
        seconds = offset if isinstance(offset, str) else str(int(offset.total_seconds()))
        return api(scout).post("/api/v1/observations/", form, headers={"X-Clock-Offset": seconds})

    scout.date_joined -= timedelta(days=100)
    scout.save()
    return post


@given(age=ages, silence=ages, before=offsets, during=offsets, after=offsets)
def test_a_reading_gives_the_true_time_or_none(age, silence, before, during, after):
    true_time = timezone.now() - age
    found = Clock(after, true_time - silence, before).true_time(true_time - during)
    assert found == (true_time if during in (before, after, RIGHT) else None)


@given(age=ages, minutes=st.integers(-2000, 2000).filter(lambda minutes: abs(minutes) > 1))
def test_a_clock_that_is_a_little_wrong_is_corrected_too(age, minutes):
    true_time, offset = timezone.now() - age, timedelta(minutes=minutes)
    assert Clock(offset, true_time - HOUR, offset).true_time(true_time - offset) == true_time


@pytest.mark.parametrize("offset", [RESET, AHEAD])
def test_a_photo_just_taken_is_dated_by_the_corrected_clock(post_from, offset):
    yesterday = timezone.now() - 24 * HOUR
    position = {"phone_latitude": 1, "phone_longitude": 2}
    post_from(offset, taken(yesterday - offset), phone_time=(yesterday - offset).isoformat(), **position)
    sent = Observation.objects.get()
    assert (sent.taken_at, sent.time_source, sent.position_source) == (yesterday, "phone", "phone")


def test_a_clock_that_was_put_right_unseen_gives_way_to_the_time_of_sending(post_from):
    reading = timezone.now() - RESET
    post_from(RIGHT, taken(reading), phone_time=reading.isoformat())
    sent = Observation.objects.get()
    assert (sent.taken_at, sent.time_source) == (sent.created_at, "sent")


@pytest.mark.parametrize(
    ("offset", "shown_age", "true_age"),
    [
        (RESET, RESET + 5 * HOUR, 5 * HOUR),
        (RESET, 48 * HOUR, 48 * HOUR),
        (RIGHT, RESET, RESET),
        (3 * HOUR, 5 * HOUR, 5 * HOUR),
    ],
)
def test_a_picked_photo_keeps_its_time_unless_the_reset_clock_gave_it(post_from, offset, shown_age, true_age):
    post_from(offset, taken(timezone.now() - shown_age))
    assert about(Observation.objects.get().taken_at, timezone.now() - true_age)


def test_a_script_that_says_nothing_of_its_clock_is_believed(send):
    then = datetime(2015, 1, 1, tzinfo=UTC)
    assert send(phone_time=then.isoformat()).taken_at == then


@pytest.mark.parametrize("offset", ["soon", "nan", "9" * 30])
def test_a_faulty_offset_is_refused(post_from, offset):
    assert post_from(offset, jpeg()).status_code == 400


@pytest.mark.parametrize("reading", ["0001-01-02T00:00Z", "9999-12-30T00:00Z"])
def test_a_reading_at_the_end_of_the_calendar_gives_way(post_from, reading):
    assert post_from(RESET, jpeg(), phone_time=reading).json()["time_source"] == "sent"


@pytest.mark.parametrize("put_right", [False, True])
def test_a_phone_in_2015_dates_its_observation_today(browse, scout, subject, put_right, tmp_path):
    then = datetime(2015, 1, 1, tzinfo=UTC)
    (photo := tmp_path / "new.jpg").write_bytes(taken(then))
    os.utime(photo, (then.timestamp(),) * 2)
    page = browse(scout, **PHONE, service_workers="block")
    page.clock.set_system_time(then)
    page.goto("/send/")
    page.wait_for_function("() => localStorage.getItem('last-contact')")
    page.set_input_files("#camera", photo)
    expect(page.locator("#position")).to_contain_text("phone")
    if put_right:
        page.clock.set_system_time(timezone.now())
    page.click("#send")
    page.wait_for_url("**/observations/*/")
    sent = Observation.objects.get()
    assert about(sent.taken_at, sent.created_at) and sent.time_source == "phone"
