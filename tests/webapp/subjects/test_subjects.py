from django.utils import timezone

from tests.fixtures.datasets import add_items
from tests.fixtures.models import make_model
from webapp.datasets.versions import freeze
from webapp.photos.models import Photo
from webapp.scouting.models import Observation
from webapp.subjects.models import Subject


def test_every_name_gets_an_address_that_lasts(web, api, admin):
    client = web(admin)
    for name in ("葡萄叶", "Виноград", "Œillet d'Inde", "New", "new!", "é" * 100):
        assert name[:3] in client.post("/new-subject/", {"name": name, "kind": "disease"}, follow=True).text
    assert list(Subject.objects.order_by("pk").values_list("slug", flat=True))[:2] == ["subject", "subject-2"]
    client.post("/subjects/new/edit/", {"name": "Old", "kind": "species"})
    answer = api(admin).get("/api/v1/subjects/new/").json()
    assert (answer["name"], answer["kind"], answer["live_model"]) == ("Old", "species", None)
    assert api(admin).post("/api/v1/subjects/", {"name": "Old"}).status_code == 400


def test_who_may_make_and_read_subjects(web, api, admin, agronomist, scout):
    assert api(admin).post("/api/v1/subjects/", {"name": "Beans"}).json()["slug"] == "beans"
    assert api(scout).get("/api/v1/subjects/").json()["count"] == 1
    assert [web(user).get("/subjects/").status_code for user in (agronomist, scout)] == [200, 403]
    assert web(agronomist).get("/new-subject/").status_code == 403
    assert api(agronomist).delete("/api/v1/subjects/beans/").status_code == 403


def test_deleting_a_subject_needs_its_name_and_frees_its_photos(
    web, admin, django_capture_on_commit_callbacks
):
    subject = Subject.objects.create(name="Beans")
    add_items(subject, "rust", [0, 1])
    model = make_model(subject)
    model.version = freeze(subject)
    model.save()
    assert str(model) in web(admin).get("/subjects/beans/versions/").text
    web(admin).post("/subjects/beans/delete/", {"name": "Peas"})
    assert Subject.objects.exists()
    with django_capture_on_commit_callbacks(execute=True):
        web(admin).post("/subjects/beans/delete/", {"name": "beans"})
    assert (Subject.objects.count(), Photo.objects.count()) == (0, 0)


def test_a_subject_with_observations_stays(api, admin, scout, farm):
    subject = Subject.objects.create(name="Beans")
    add_items(subject, "rust", [0])
    Observation.objects.create(subject=subject, farm=farm, scout=scout)
    assert "has observations" in api(admin).delete("/api/v1/subjects/beans/").json()["detail"]
    assert subject.items.count() == 1


def test_the_checklist_follows_the_install_and_then_goes(web, admin, farm):
    def done():
        return [int(step.done) for step in web(admin).get("/subjects/").context["steps"]]

    assert done() == [0, 0, 0, 1, 0, 0]
    subject = Subject.objects.create(name="Beans")
    (item,) = add_items(subject, "rust", [0])
    assert done() == [1, 1, 0, 1, 0, 0]
    assert "Next step" not in web(admin).get("/subjects/beans/").text
    model = make_model(subject)
    assert "Send an observation" in web(admin).get("/subjects/beans/").text
    observation = Observation.objects.create(subject=subject, farm=farm, scout=admin)
    assert done() == [1, 1, 1, 1, 1, 0]
    diagnosis = observation.diagnoses.create(model=model, label=item.label, confidence=1, sure=True)
    Observation.objects.update(diagnosis=diagnosis, reviewed_at=timezone.now())
    assert done() == []
