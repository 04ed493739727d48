import pytest
from django.db.models import F
from django.utils.translation import override

from tests.fixtures.cases import decide, notices
from tests.fixtures.people import make_user
from webapp.accounts.models import Role
from webapp.reviewing.comments import REPEAT_WITHIN, comment
from webapp.reviewing.decisions import undo
from webapp.reviewing.history import history


def test_comments_go_both_ways(new_case, api, scout, agronomist, colleague, outsider, admin):
    case = new_case()

    def say(user, text):
        return api(user).post(f"/api/v1/observations/{case.pk}/comments/", {"text": text}).status_code

    assert say(scout, "Is it spreading?") == 201
    assert [len(notices(user)) for user in (agronomist, colleague, outsider, admin, scout)] == [1, 1, 0, 0, 0]
    say(agronomist, "Check the next row.")
    say(scout, "It is there too.")
    assert "Check the next row." in notices(scout)[0]
    assert [len(notices(user)) for user in (agronomist, colleague)] == [2, 1]
    assert scout.notices.get().url == case.get_absolute_url()
    assert agronomist.notices.first().url == f"/review/{case.pk}/"
    assert (say(outsider, "Hello"), say(scout, "  ")) == (404, 400)


def test_a_comment_that_is_sent_again_is_stored_and_told_once(new_case, scout, agronomist):
    case = new_case()

    def say(user):
        return comment(observation=case, author=user, text="Any\r\nnews? ")

    assert say(scout) == say(scout)
    assert len(notices(agronomist)) == 1
    case.events.update(at=F("at") - REPEAT_WITHIN)
    for user in (scout, agronomist, scout):
        say(user)
    assert case.events.filter(action="comment").count() == 4
    say(agronomist)
    decide(case, agronomist, outcome="retake", comment="Any\nnews?")
    assert case.events.filter(action="comment").count() == 5


def test_someone_who_has_left_the_farm_hears_nothing(new_case, scout, agronomist):
    case = new_case()
    scout.farms.clear()
    decide(case, agronomist, "blight")
    comment(observation=case, author=agronomist, text="Pull them up.")
    assert not notices(scout)


def test_only_decisions_that_ask_something_are_mailed(
    new_case, scout, agronomist, settings, run_jobs, mailoutbox
):
    settings.MAIL_IS_SET_UP = True
    decide(new_case(), agronomist, "rust")
    decide(new_case(), agronomist, outcome="retake", comment="The underside, please.")
    run_jobs("general")
    assert len(notices(scout)) == 2
    assert [mail.to for mail in mailoutbox] == [[scout.email]]
    assert "The underside, please." in mailoutbox[0].body


def test_confirmations_of_sure_answers_make_one_notice(new_case, scout, agronomist, web):
    first, second, slip = (decide(new_case(photos=0), agronomist, "rust") for _ in range(3))
    undo(decision=slip, actor=agronomist)
    assert notices(scout) == ["2 of your observations were confirmed."]
    listed = web(scout).get(f"/notices/{scout.notices.get().pk}/", follow=True).text
    assert [str(each.observation_id) in listed for each in (first, second, slip)] == [True, True, False]

    decide(new_case(photos=0), agronomist, "rust")
    undo(decision=first, actor=agronomist)
    decide(new_case(photos=0, sure=False), agronomist, "rust")
    counted, undone, doubted = notices(scout)[1:]
    assert counted.startswith("1 of") and "took back" in undone and "Confirmed: Rust" in doubted


def test_a_scouts_comment_stands_out_until_it_is_answered(new_case, scout, agronomist, web):
    case, client = new_case(), web(agronomist)
    comment(observation=case, author=scout, text="Shall I spray?")
    assert "data-routine" not in client.get("/review/").text
    assert client.get(f"/review/{case.pk}/").text.count("Shall I spray?") == 2
    client.post(f"/review/{case.pk}/opened/")
    assert not agronomist.notices.unread()
    comment(observation=case, author=agronomist, text="Not yet.")
    assert "data-routine" in client.get("/review/").text


def test_history_is_in_its_readers_language(new_case, scout, agronomist):
    case = new_case()
    with override("zh-hans"):
        undo(decision=decide(case, agronomist, "blight"), actor=agronomist)
    assert [entry.text for entry in history(case)[2:]] == ["Corrected: Blight"] * 2


def test_history_gives_no_guess_for_an_unfamiliar_photo(new_case):
    case = new_case(photos=0, sure=False)
    case.diagnoses.update(doubt="unfamiliar")
    assert history(case)[-1].text == "Not sure"


def test_history_holds_every_change(new_case, api, scout, agronomist):
    case = new_case(severity=5)
    undo(decision=decide(case, agronomist, "blight", comment="Look", severity=20), actor=agronomist)
    entries = api(scout).get(f"/api/v1/observations/{case.pk}/history/").json()
    assert [(entry["actor"], entry["action"], entry["text"]) for entry in entries] == [
        ("scout", "sent", ""),
        ("Leafscout", "diagnosed", "Rust, 90%"),
        ("agronomist", "reviewed", "Corrected: Blight; severity 20% (was 5%)"),
        ("agronomist", "comment", "Look"),
        ("agronomist", "undone", "Corrected: Blight"),
    ]


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}])
def test_the_comment_form(new_case, web, farm, neighbour, headers):
    address = f"/review/{new_case().pk}/comments/"
    teammate = web(make_user("teammate", Role.SCOUT, farm))
    page = teammate.post(address, {"text": "<b>wet\0 week</b>"}, headers=headers, follow=True).text
    assert "&lt;b&gt;wet week&lt;/b&gt;" in page
    assert "Write a comment first" in teammate.post(address, {}, headers=headers, follow=True).text
    assert web(neighbour).post(address, {"text": "Hello"}, headers=headers).status_code == 404
