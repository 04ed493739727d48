from django.http import FileResponse
from django.shortcuts import get_object_or_404

from webapp.accounts.access import UserRequest
from webapp.datasets.models import Item
from webapp.photos.serving import photo_response


def item_photo(request: UserRequest, pk: int, size: str) -> FileResponse:
    items = Item.objects.visible_to(request.user)
    # An imported original can hold the position of someone's field, and scouts have no need of it.
    if size == "original" and not request.user.can_review:
        items = items.exclude(farm=None)
    return photo_response(get_object_or_404(items, pk=pk).photo_id, size)
