"""What a phone's headers say: who made the entry that it sends, and how wrong its clock is."""

from datetime import timedelta
from typing import Any

from rest_framework import serializers
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from webapp.api.access import caller
from webapp.api.conventions import validated
from webapp.fields.phone_clock import Clock
from webapp.scouting.observations import sender_key

CLOCK_HEADERS = {
    "offset": "X-Clock-Offset",
    "last_contact": "X-Last-Contact",
    "last_offset": "X-Last-Clock-Offset",
}
MAX_OFFSET_SECONDS = 500 * 365 * 86_400


class IsSender(BasePermission):
    """Signed in and, where the web app names who made an entry, that person."""

    message = "Someone else made this. It is sent when they sign in."

    def has_permission(self, request: Request, view: Any) -> bool:
        if not request.user.is_authenticated:
            return False
        return request.headers.get("X-Sender") in (None, sender_key(caller(request)))


class Offset(serializers.IntegerField):
    def __init__(self) -> None:
        super().__init__(min_value=-MAX_OFFSET_SECONDS, max_value=MAX_OFFSET_SECONDS, required=False)

    def run_validation(self, *data: Any) -> timedelta:
        return timedelta(seconds=super().run_validation(*data))


class ClockSerializer(serializers.Serializer):
    offset = Offset()
    last_contact = serializers.DateTimeField(required=False)
    last_offset = Offset()


def clock_of(request: Request) -> Clock:
    """Where the last contact is not given, nothing was recorded before the caller had an account."""
    given = {name: request.headers[key] for name, key in CLOCK_HEADERS.items() if key in request.headers}
    values = validated(ClockSerializer, given)
    values.setdefault("last_contact", caller(request).date_joined)
    return Clock(**values)
