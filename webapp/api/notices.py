"""The caller's notices, and their choice of mail."""

from typing import Any

from django.db.models import QuerySet
from django.urls import path
from django_filters.rest_framework import BooleanFilter, FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.api.access import caller
from webapp.api.conventions import validated
from webapp.api.reviews import id_list
from webapp.notices.models import MailPreferences, Notice
from webapp.ui.concurrent_edits import editing_row


class NoticeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Notice
        fields = ["id", "text", "url", "created_at", "read_at"]


class NoticeFilter(FilterSet):
    unread = BooleanFilter("read_at", "isnull")


class NoticeList(generics.ListAPIView):
    """The latest first."""

    queryset = Notice.objects.all()
    serializer_class = NoticeSerializer
    filterset_class = NoticeFilter

    def get_queryset(self) -> QuerySet[Notice]:
        return Notice.objects.visible_to(caller(self.request))


class ReadNoticesSerializer(serializers.Serializer):
    ids = id_list(required=False, help_text="All of them, if left out.")


@extend_schema(request=ReadNoticesSerializer, responses={204: None})
@api_view(["POST"])
def mark_read(request: Request) -> Response:
    notices, given = (
        Notice.objects.visible_to(caller(request)),
        validated(ReadNoticesSerializer, request.data),
    )
    (notices.filter(pk__in=given["ids"]) if "ids" in given else notices).mark_read()
    return Response(status=204)


class MailPreferencesSerializer(serializers.ModelSerializer):
    class Meta:
        model = MailPreferences
        fields = ["notices", "digest"]


class MailChoices(generics.RetrieveUpdateAPIView):
    """What the caller gets by mail."""

    serializer_class = MailPreferencesSerializer

    def get_object(self) -> MailPreferences:
        return MailPreferences.of(caller(self.request))

    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        with editing_row(request, caller(request)):  # They may have no row of preferences yet.
            return super().update(request, *args, **kwargs)


urlpatterns = [
    path("notices/", NoticeList.as_view(), name="notices"),
    path("notices/read/", mark_read, name="notices-read"),
    path("notices/mail/", MailChoices.as_view(), name="mail-preferences"),
]
