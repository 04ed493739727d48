"""Links that an admin passes on, to be opened on someone else's phone."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from reportlab.graphics.barcode.qr import QrCodeWidget

from webapp.ui.charts import Chart

QR_SIDE = 240


def opens_only_here(link: str) -> bool:
    return urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1")


def shareable(request: HttpRequest, path: str) -> str:
    """At the address that the admin uses, unless that is `localhost` and the site has a better one."""
    link = request.build_absolute_uri(path)
    if opens_only_here(link) and not opens_only_here(settings.SITE_URL):
        return settings.SITE_URL + path
    return link


def qr_code(link: str) -> Chart:
    return Chart(QR_SIDE, QR_SIDE, QrCodeWidget(link, barWidth=QR_SIDE, barHeight=QR_SIDE))
