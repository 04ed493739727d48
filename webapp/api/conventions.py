"""How every endpoint answers."""

from collections.abc import Iterable
from typing import Any

from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from mlcore.errors import Refusal


class AnyAccept(DefaultContentNegotiation):
    """Each endpoint has one format, so asking a photo for `image/jpeg` is no reason for a 406."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


def explain_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """A refusal is a 400 whose `detail` names the cause."""
    # DRF's views import this module while they load.
    from rest_framework.views import exception_handler

    return exception_handler(ParseError(str(error)) if isinstance(error, Refusal) else error, context)
