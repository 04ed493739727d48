import socket
from email import message_from_bytes, policy

import pytest
from django.core.mail import EmailMessage
from django.utils import timezone
from hypothesis import example, given
from hypothesis import strategies as st

from webapp.jobs.models import Job
from webapp.notices.models import KEPT_FOR
from webapp.notices.sending import header_text, notify
from worker.tasks.mail import forget_old_notices, resend_failed_mail


@pytest.fixture
def mail(settings, run_jobs, mailoutbox):
    settings.MAIL_IS_SET_UP = True

    def sent():
        run_jobs("general")
        return mailoutbox

    return sent


def test_each_person_gets_their_own_mail(scout, agronomist, admin, neighbour, mail, settings):
    admin.email, neighbour.is_active = "", False
    admin.save()
    notify([scout, scout, agronomist, admin, neighbour], "Rust\nBcc: x@example.org", "/alerts/")
    assert sorted(each.recipients() for each in mail()) == [[agronomist.email], [scout.email]]
    assert f"{settings.SITE_URL}/alerts/" in mail()[0].body
    assert [user.notices.count() for user in (scout, admin, neighbour)] == [1, 1, 0]
    assert [job.payload for job in Job.objects.all()] == [{}, {}]


def test_without_a_mail_server_notices_stay_in_the_app(scout):
    notify([scout], "Rust")
    assert (scout.notices.count(), Job.objects.count()) == (1, 0)


def test_mail_waits_for_a_server_that_is_down(scout, mail, settings):
    working = settings.EMAIL_BACKEND
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = unanswered.getsockname()
        notify([scout], "Rust")
        assert not mail()
    settings.EMAIL_BACKEND = working
    for _ in range(2):
        resend_failed_mail()
        assert len(mail()) == 1


def test_old_notices_go(scout):
    scout.notices.create(text="Old", created_at=timezone.now() - KEPT_FOR)
    notify([scout], "New")
    forget_old_notices()
    assert scout.notices.get().text == "New"


def test_mail_can_be_turned_off(scout, agronomist, web, api, mail):
    web(scout).post("/notices/mail/", {"digest": "on"})
    choices = api(agronomist).patch("/api/v1/notices/mail/", {"notices": False}, format="json").json()
    assert choices == {"notices": False, "digest": True}
    notify([scout, agronomist], "Rust")
    assert not mail()
    assert scout.notices.exists()


@given(st.text(max_size=150))
@example("Rust\r\nBcc: x@example.org")
@example("=?utf-8?q?a=0D=0Ab?=")
@example("Mildiou à l’est\u2028\x85")
def test_any_text_is_a_subject_and_nothing_more(text):
    subject = header_text(text)
    sent = EmailMessage(subject, "", "a@example.org", ["b@example.org"]).message().as_bytes()
    read = message_from_bytes(sent, policy=policy.default)
    assert read["Subject"].strip() == subject.strip()
    assert "Bcc" not in read


def test_reading_notices(scout, neighbour, web, api):
    for text in ("<i>One</i>", "Two", "Three"):
        notify([scout, neighbour], text, "/alerts/")
    third, second, _first = scout.notices.all()
    page = web(scout).get("/notices/").text
    assert "3 unread" in page
    assert "&lt;i&gt;One" in page
    assert web(neighbour).get(f"/notices/{third.pk}/").status_code == 404
    assert web(scout).get(f"/notices/{third.pk}/").url == "/alerts/"
    api(scout).post(
        "/api/v1/notices/read/", {"ids": [second.pk, neighbour.notices.first().pk]}, format="json"
    )
    unread = api(scout).get("/api/v1/notices/?unread=true").json()["results"]
    assert [notice["text"] for notice in unread] == ["<i>One</i>"]
    web(scout).post("/notices/read/")
    assert [user.notices.unread().count() for user in (scout, neighbour)] == [0, 3]
