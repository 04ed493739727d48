"""A case's comments and history, for everyone who may see its farm."""

from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.api.access import caller
from webapp.api.conventions import validated
from webapp.api.reviews import visible_case
from webapp.reviewing.comments import MAX_COMMENT_LENGTH, comment
from webapp.reviewing.history import VERBS, history


class HistoryEntrySerializer(serializers.Serializer):
    at = serializers.DateTimeField(read_only=True)
    actor = serializers.CharField(read_only=True)
    action = serializers.CharField(read_only=True, help_text=", ".join(VERBS))
    model = serializers.CharField(read_only=True, default="", help_text="The one that gave a diagnosis.")
    text = serializers.CharField(max_length=MAX_COMMENT_LENGTH)


@extend_schema(methods=["GET"], responses=HistoryEntrySerializer(many=True))
@extend_schema(methods=["POST"], request=HistoryEntrySerializer, responses={201: HistoryEntrySerializer})
@api_view(["GET", "POST"])
def comments(request: Request, pk: UUID) -> Response:
    """Comments, oldest first. A new one notifies the others in the conversation."""
    case = visible_case(request, pk)
    if request.method == "POST":
        text = validated(HistoryEntrySerializer, request.data)["text"]
        made = comment(observation=case, author=caller(request), text=text)
        return Response(HistoryEntrySerializer(made).data, 201)
    written = case.events.filter(action="comment").select_related("actor")
    return Response(HistoryEntrySerializer(written, many=True).data)


@extend_schema(responses=HistoryEntrySerializer(many=True))
@api_view(["GET"])
def case_history(request: Request, pk: UUID) -> Response:
    """Every diagnosis, decision, edit and comment, oldest first."""
    return Response(HistoryEntrySerializer(history(visible_case(request, pk)), many=True).data)


urlpatterns = [
    path("observations/<uuid:pk>/comments/", comments, name="comments"),
    path("observations/<uuid:pk>/history/", case_history, name="history"),
]
