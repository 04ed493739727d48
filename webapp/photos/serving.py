"""Sending a photo to someone whose access the caller has checked."""

from typing import cast, get_args

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404

from webapp.photos.models import Photo, Size, file_name


def extension(photo_format: str) -> str:
    return {"JPEG": "jpg", "MPO": "jpg", "HEIF": "heic"}.get(photo_format, photo_format.lower())


def photo_response(digest: str, size: str) -> FileResponse:
    """Previews and thumbnails are our own JPEGs. The uploaded bytes only ever go out as a download."""
    if size not in get_args(Size):
        raise Http404
    try:
        file = default_storage.open(file_name(digest, cast(Size, size)))
    except FileNotFoundError:  # It was deleted a moment ago.
        raise Http404 from None
    if size == "original":
        name = f"{digest[:12]}.{extension(Photo.objects.get(pk=digest).format)}"
        response = FileResponse(file, as_attachment=True, filename=name)
    else:
        response = FileResponse(file, filename=f"{digest[:12]}.jpg")
    response["Cache-Control"] = "private, max-age=86400"
    response["Vary"] = "Cookie, Authorization"
    return response
