"""Keeping what waits on a shared phone from being sent under another person's login."""

from typing import Any

from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from webapp.api.access import caller
from webapp.scouting.observations import sender_key


class IsSender(BasePermission):
    """Signed in and, where the web app names who made an entry, that person."""

    message = "Someone else made this. It is sent when they sign in."

    def has_permission(self, request: Request, view: Any) -> bool:
        if not request.user.is_authenticated:
            return False
        return request.headers.get("X-Sender") in (None, sender_key(caller(request)))
