"""Updates that hold their row from reading it to saving it."""

from typing import Any

from rest_framework import mixins, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.ui.concurrent_edits import editing_row


class LockingUpdate(mixins.UpdateModelMixin, viewsets.GenericViewSet):
    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        # What was not sent is written back, so nobody may change it in between.
        with editing_row(request, self.get_object()):
            return super().update(request, *args, **kwargs)
