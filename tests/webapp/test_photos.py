import io

import pytest
from django.core.files.storage import default_storage
from PIL import Image

from tests.fixtures.work import jpeg, stored_photo
from webapp.datasets.models import Item
from webapp.photos.cache import StoredResults
from webapp.photos.models import CachedResult, Photo, file_name
from webapp.photos.serving import photo_response
from webapp.photos.storing import remove_unused, unused_photos
from webapp.subjects.models import Subject

pytestmark = pytest.mark.django_db


def stored(photo, size):
    with default_storage.open(file_name(photo.digest, size)) as file:
        return file.read()


def test_the_original_is_kept_once_and_previews_lose_its_metadata():
    exif = Image.Exif()
    exif.get_ifd(0x8825).update({1: "N", 2: (1.0, 2.0, 3.0), 3: "E", 4: (4.0, 5.0, 6.0)})
    content = jpeg(exif=exif, comment="at the farm gate")
    photo = stored_photo(content=content)
    stored_photo(content=content)
    assert Photo.objects.count() == 1
    assert stored(photo, "original") == content
    for size in ("preview", "thumbnail"):
        assert not Image.open(io.BytesIO(stored(photo, size))).getexif()
        assert b"farm gate" not in stored(photo, size)


def test_the_uploaded_bytes_are_never_served_as_a_page():
    response = photo_response(stored_photo().digest, "original")
    assert response["Content-Disposition"].startswith("attachment")
    assert response["Content-Type"] == "image/jpeg"


def test_only_unlinked_photos_are_removed_with_their_embeddings():
    linked, loose = stored_photo(1), stored_photo(2)
    subject = Subject.objects.create(name="Beans", slug="beans")
    Item.objects.create(subject=subject, photo=linked, label=subject.label_named("rust"))
    StoredResults().put("key", {photo.digest: b"vector" for photo in (linked, loose)})
    assert list(unused_photos()) == [loose]
    remove_unused([linked.digest, loose.digest])
    assert CachedResult.objects.get().photo == Photo.objects.get() == linked
    assert default_storage.exists(file_name(linked.digest, "original"))
    assert not default_storage.exists(file_name(loose.digest, "original"))


def test_embeddings_are_found_by_key_and_only_for_stored_photos():
    digest, cache = stored_photo().digest, StoredResults()
    cache.put("key", {digest: b"\0vector", "f" * 64: b"other"})
    found = cache.get("key", [digest, "f" * 64])
    assert found == {digest: b"\0vector"}
    assert cache.get("other key", [digest]) == {}
