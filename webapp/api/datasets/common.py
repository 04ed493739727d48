from typing import Any

from rest_framework import serializers

from mlcore.errors import Refusal
from webapp.api.access import IsAdminOrReading, IsReviewer
from webapp.api.subjects import SubjectPart, id_field

MAX_IDS = 10_000


class DatasetPart(SubjectPart):
    """Agronomists may read it, and admins change it."""

    permission_classes = [IsReviewer, IsAdminOrReading]


class SplitCountSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    train = serializers.IntegerField()
    validation = serializers.IntegerField()
    test = serializers.IntegerField()
    unassigned = serializers.IntegerField()
    total = serializers.IntegerField()


class SelectionSerializer(serializers.Serializer):
    ids = serializers.ListField(child=id_field(), required=False, max_length=MAX_IDS)
    everything = serializers.BooleanField(default=False, help_text="All that match, in place of `ids`.")


def selected(given: dict[str, Any], rows: Any) -> Any:
    if given["everything"] == ("ids" in given):
        raise Refusal("Give either `ids` or `everything`.")
    return rows if given["everything"] else rows.filter(pk__in=given["ids"])
