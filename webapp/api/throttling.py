"""The API's rate limit."""

import time
from typing import Any

from django.conf import settings
from django.core.cache import cache
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from webapp.server.middleware import client_address

ANONYMOUS_RATE = 120


class MinuteThrottle(BaseThrottle):
    """Counts each person's calls in the present minute, in each web process.

    DRF's own throttles copy a list of every recent call on each call, which is slow at these rates.
    """

    def allow_request(self, request: Request, view: Any) -> bool:
        key = f"calls-{request.user.pk or client_address(request)}-{int(time.time() // 60)}"
        cache.add(key, 0, 120)
        return cache.incr(key) <= (settings.API_RATE if request.user.pk else ANONYMOUS_RATE)

    def wait(self) -> float:
        return 60 - time.time() % 60
