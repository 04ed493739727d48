"""What makes the site an installable app that opens without a connection."""

import hashlib
import json
from functools import cache
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.templatetags.static import static
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

SCRIPTS = ("app", "capture", "choices", "outbox", "phone", "quality", "queue", "storage", "upload")
# All that the capture page loads.
ASSETS = (
    *("css/leafscout.css", "css/scouting.css", "icon.svg", "js/site.js"),
    "js/files.js",
    *(f"js/scouting/{name}.js" for name in SCRIPTS),
)


@login_not_required
def manifest(request: HttpRequest) -> HttpResponse:
    icons = [
        {
            "src": static(f"icon-{side}.png"),
            "sizes": f"{side}x{side}",
            "type": "image/png",
            "purpose": purpose,
        }
        for side in (192, 512)
        for purpose in ("any", "maskable")
    ]
    content = {
        "name": "Leafscout",
        "description": _("Photograph a plant and learn what it has."),
        "start_url": reverse("scouting:capture"),
        "scope": reverse("home"),
        "display": "standalone",
        "theme_color": "#14301f",
        "background_color": "#14301f",
        "icons": icons,
    }
    return JsonResponse(content, content_type="application/manifest+json")


@cache
def assets_digest() -> str:
    """It changes the service worker's text with any asset, which is what makes a phone fetch them anew."""
    contents = (Path(str(finders.find(name))).read_bytes() for name in ASSETS)
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


@never_cache
@login_not_required
def service_worker(request: HttpRequest) -> HttpResponse:
    """At the root, since a service worker controls only the addresses below its own."""
    site = {
        "version": assets_digest(),
        "assets": [static(name) for name in ASSETS],
        "starts": [reverse("home"), reverse("scouting:capture")],
        "onlineOnly": [reverse("scouting:history"), reverse("scouting:bulk")],
        "signOut": reverse("accounts:sign_out"),
    }
    script = f'import {{ serve }} from "{static("js/scouting/offline.js")}";\nserve({json.dumps(site)});\n'
    return HttpResponse(script, "text/javascript")
