"""The calls that users' scripts depend on, over HTTP and with a real model."""

import csv
import io
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import requests

from tests.fixtures.models import LEAF_LABELS, add_leaves, leaf, real_model
from webapp.accounts.models import ApiToken
from webapp.subjects.models import Subject

HEALTHY, SICK, OTHER = sorted(LEAF_LABELS, key=lambda name: name != "healthy")


@pytest.fixture
def call(live_server, run_jobs, monkeypatch):
    """call(user, method, path, ...) is answered while this thread does the diagnosing worker's part."""

    monkeypatch.setattr("webapp.scouting.predicting.WAIT", timedelta(minutes=4))

    def send(user, method, path, **options):
        headers = {"Authorization": f"Bearer {ApiToken.objects.issue(user=user, name='script')}"}
        address = path if "://" in path else f"{live_server.url}/api/v1/{path}"
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(requests.request, method, address, headers=headers, timeout=300, **options)
            while True:
                run_jobs("diagnose")
                try:
                    return answer.result(0.05)
                except TimeoutError:
                    continue

    return send


def test_a_script_goes_round_the_loop(call, run_jobs, scout, neighbour, agronomist, admin):
    subject = Subject.objects.create(name="Beans")
    photo = {"photo": ("leaf.jpg", leaf(SICK, 50))}
    assert call(scout, "POST", "subjects/beans/predict/", files=photo).status_code == 409
    real_model(subject)
    add_leaves(subject)
    answer = call(scout, "POST", "subjects/beans/predict/", files=photo).json()
    assert answer.keys() >= {"path", "label", "confidence", "sure", "top"}
    assert (answer["path"], answer["label"]) == ("leaf.jpg", SICK)

    form = {"id": str(uuid.uuid4()), "subject": "beans", "note": "=1+1, près du fossé"}
    photos = [("photos", ("leaf.jpg", leaf(label, 51))) for label in (HEALTHY, SICK)]
    sent = [call(scout, "POST", "observations/", data=form, files=photos).status_code for _ in range(2)]
    assert sent == [201, 200]
    run_jobs("diagnose")
    path = f"observations/{form['id']}/"
    case = call(scout, "GET", path).json()
    assert (case["id"], case["review"]) == (form["id"], None)
    assert case["diagnosis"].keys() >= {"label", "confidence", "sure"}
    assert (case["diagnosis"]["label"], case["diagnosis"]["sure"]) != (HEALTHY, True)
    for address in (path, case["photos"][0]["url"]):
        assert [call(user, "GET", address).status_code for user in (scout, neighbour)] == [200, 404]

    assert call(scout, "POST", f"{path}review/", json={"label": SICK}).status_code == 403
    for body, labels, label, training in [
        ({"outcome": "several", "labels": [SICK, OTHER]}, [SICK, OTHER], None, 0),
        ({"label": SICK}, [SICK], SICK, 2),
        ({"outcome": "unusable", "labels": []}, [], None, 0),
        ({"label": SICK, "left_out": [case["photos"][0]["id"]]}, [SICK], SICK, 1),
    ]:
        assert call(agronomist, "POST", f"{path}review/", json=body).status_code == 201
        review = call(scout, "GET", path).json()["review"]
        assert (sorted(review["labels"]), review["label"]) == (sorted(labels), label)
        assert review["outcome"] == body.get("outcome", review["outcome"])
        assert subject.items.exclude(farm=None).count() == training

    for user, notes in ((scout, [f"'{form['note']}"]), (neighbour, [])):
        text = call(user, "GET", "observations/export.csv").content.decode()
        assert text.startswith("\ufeff")
        assert [row["note"] for row in csv.DictReader(io.StringIO(text))] == notes

    assert call(agronomist, "POST", "subjects/beans/retrain/").status_code == 403
    started = call(admin, "POST", "subjects/beans/retrain/")
    assert started.status_code == 202
    job = f"jobs/{started.json()['job']}/"
    assert call(admin, "GET", job).json().items() >= {"state": "queued", "model": None}.items()
    run_jobs()
    done = {"state": "succeeded", "model": subject.trained_models.get(number=2).pk}
    assert call(admin, "GET", job).json().items() >= done.items()
